import { type IncomingHttpHeaders, type ServerResponse, createServer } from "node:http"
import type { AddressInfo, Socket } from "node:net"
import { setTimeout as sleep } from "node:timers/promises"
import * as Redacted from "effect/Redacted"

export interface ModelCall {
  /** Counts chat calls from 0. */
  readonly index: number
  readonly url: string
  readonly headers: IncomingHttpHeaders
  readonly socket: Socket
  // oxlint-disable-next-line typescript/no-explicit-any
  readonly body: any
  /** The text of all messages. */
  readonly prompt: string
  /** True once the client has hung up before the reply ended. */
  aborted: boolean
}

export interface ModelReply {
  readonly content?: string
  readonly finishReason?: string
  readonly toolCalls?: ReadonlyArray<{ name: string; arguments: unknown; id?: string }>
  /** Null leaves it out. By default a token is four characters. */
  readonly usage?: { prompt_tokens: number; completion_tokens: number } | null
  /** Before the first byte. */
  readonly delayMillis?: number
  /** How a streamed reply is cut up (by default into words), and the time between the pieces. */
  readonly chunks?: ReadonlyArray<string>
  readonly chunkMillis?: number
  /** A failure with this status, and `error` as its body. */
  readonly status?: number
  readonly error?: { message?: string; code?: string; param?: string }
  readonly headers?: Record<string, string>
  /** `cut` sends the text and ends with no finish reason; `stall` sends it and never ends. */
  readonly fault?: "hang" | "reset" | "cut" | "stall" | "garbage" | "endless"
}

type Answer = string | ModelReply
/** One answer for every call, a list whose last entry repeats, or a function. */
export type ModelScript = Answer | Array<Answer> | ((call: ModelCall) => Answer | Promise<Answer>)

export interface ModelOptions {
  /** The flagged categories of a text. Without this, the moderation route is a 404. */
  readonly moderate?: (text: string) => Array<string>
  /** Without this, the embeddings route is a 404. */
  readonly embed?: (text: string) => Array<number>
  /** False keeps `calls` empty, for long runs. */
  readonly record?: boolean
}

export const TEST_KEY = "test-key-that-must-not-leak"

const sendJson = (response: ServerResponse, status: number, body: unknown, headers = {}) =>
  void response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body))

const flood = (response: ServerResponse, piece: string) => {
  while (!response.destroyed && response.write(piece));
  response.once("drain", () => flood(response, piece))
}

const sendReply = async (response: ServerResponse, call: ModelCall, reply: ModelReply) => {
  const { content = "", fault } = reply
  const type = { "content-type": call.body.stream ? "text/event-stream" : "application/json" }
  const event = (data: object) => `data: ${JSON.stringify({ object: "chat.completion.chunk", ...data })}\n\n`
  const delta = (text: string) => event({ choices: [{ index: 0, delta: { content: text }, finish_reason: null }] })

  if (reply.delayMillis) await sleep(reply.delayMillis)
  if (fault === "hang") return
  if (fault === "reset") return void response.socket?.resetAndDestroy()
  if (fault === "garbage") return void response.writeHead(200, type).end("data: <html>\n\n")
  if (fault === "endless") return flood(response.writeHead(200, type), delta("and so on ".repeat(1000)))
  if (reply.status)
    return sendJson(response, reply.status, { error: { message: "No.", ...reply.error } }, reply.headers)

  const tool_calls = reply.toolCalls?.map((tool, index) => ({
    id: tool.id ?? `call_${call.index}_${index}`,
    type: "function",
    function: {
      name: tool.name,
      arguments: typeof tool.arguments === "string" ? tool.arguments : JSON.stringify(tool.arguments)
    }
  }))
  const finish_reason = reply.finishReason ?? (tool_calls ? "tool_calls" : "stop")
  const counted = { prompt_tokens: Math.ceil(call.prompt.length / 4), completion_tokens: Math.ceil(content.length / 4) }
  const usage = reply.usage === null ? undefined : (reply.usage ?? counted)

  response.writeHead(200, type)
  if (!call.body.stream) {
    const choices = [{ index: 0, message: { role: "assistant", content, tool_calls }, finish_reason }]
    const body = JSON.stringify({ object: "chat.completion", model: call.body.model, choices, usage })
    if (fault === "stall") return void response.write(body.slice(0, -20))
    return void response.end(fault === "cut" ? body.slice(0, -20) : body)
  }
  const start = performance.now()
  for (const [index, text] of (reply.chunks ?? content.split(/(?<=\s)(?=\S)/)).entries()) {
    if (reply.chunkMillis) await sleep(Math.max(0, start + index * reply.chunkMillis - performance.now()))
    if (response.destroyed) return
    response.write(delta(text))
  }
  if (fault === "stall") return
  if (fault === "cut") return void response.end()
  response.write(event({ choices: [{ index: 0, delta: {}, finish_reason }] }) + event({ choices: [], usage }))
  response.end("data: [DONE]\n\n")
}

/** An OpenAI-compatible endpoint on loopback that answers from `script`. Call `close` when done. */
export const startModel = async (script: ModelScript, options: ModelOptions = {}) => {
  const calls: Array<ModelCall> = []
  let count = 0

  const server = createServer(async (request, response) => {
    const chunks: Array<Buffer> = []
    await new Promise((resolve) => request.on("data", (chunk) => chunks.push(chunk)).on("end", resolve))
    const body = JSON.parse(Buffer.concat(chunks).toString() || "{}")
    const url = request.url ?? ""
    const inputs: Array<string> = [body.input].flat()

    if (url.includes("/moderations") && options.moderate) {
      const results = inputs.map(options.moderate).map((hits) => ({
        flagged: hits.length > 0,
        categories: Object.fromEntries(hits.map((name) => [name, true]))
      }))
      return sendJson(response, 200, { results })
    }
    if (url.includes("/embeddings") && options.embed) {
      return sendJson(response, 200, {
        data: inputs.map(options.embed).map((embedding, index) => ({ index, embedding }))
      })
    }
    if (!url.includes("/chat/completions")) return sendJson(response, 404, { error: { message: "No such route." } })

    const prompt = body.messages
      .flatMap(({ content }: { content: string | Array<{ text?: string }> | null }) =>
        Array.isArray(content) ? content.map((part) => part.text ?? "") : (content ?? "")
      )
      .join("\n")
    const { headers, socket } = request
    const call: ModelCall = { index: count++, url, headers, socket, body, prompt, aborted: false }
    if (options.record !== false) calls.push(call)
    response.on("close", () => (call.aborted = !response.writableEnded))
    const answer =
      typeof script === "function"
        ? await script(call)
        : Array.isArray(script)
          ? (script[call.index] ?? script.at(-1)!)
          : script
    await sendReply(response, call, typeof answer === "string" ? { content: answer } : answer)
  })
  server.keepAliveTimeout = 60_000
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve))
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`

  return {
    url,
    /** The chat calls so far. */
    calls,
    /** For a child process, or `parseSettings`. */
    env: { OPENAI_BASE_URL: url, OPENAI_API_KEY: TEST_KEY },
    /** For `makeSettings` and `settingsLayer`. */
    settings: { baseUrl: url, apiKey: Redacted.make(TEST_KEY) },
    close: () =>
      new Promise<void>((resolve) => {
        server.close(() => resolve())
        server.closeAllConnections()
      })
  }
}

/** `startModel`, closed when the current test ends. */
export const testModel = async (script: ModelScript, options?: ModelOptions) => {
  const { onTestFinished } = await import("vitest")
  const model = await startModel(script, options)
  onTestFinished(model.close)
  return model
}
