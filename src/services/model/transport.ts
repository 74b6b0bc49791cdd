import { Agent as HttpAgent, type IncomingMessage, request as httpRequest } from "node:http"
import { Agent as HttpsAgent, request as httpsRequest } from "node:https"

export const MAX_REPLY_BYTES = 8 * 1024 * 1024

// llama.cpp and vLLM close an idle connection after 5 s. Node's default waits as long, so a call then can be reset.
const POOLING = { keepAlive: true, timeout: 4000 }
const HTTP = { send: httpRequest, agent: new HttpAgent(POOLING) }
const HTTPS = { send: httpsRequest, agent: new HttpsAgent(POOLING) }

const utf8 = new TextDecoder()

export class ReplyTooLarge extends Error {}

async function* bounded(reply: IncomingMessage): AsyncGenerator<Buffer> {
  let size = 0
  for await (const chunk of reply) {
    size += chunk.length
    if (size > MAX_REPLY_BYTES) throw new ReplyTooLarge()
    yield chunk
  }
}

const whole = (reply: IncomingMessage): Promise<string> =>
  new Promise((resolve, reject) => {
    const chunks: Array<Buffer> = []
    let size = 0
    reply.on("data", (chunk: Buffer) => {
      chunks.push(chunk)
      if ((size += chunk.length) > MAX_REPLY_BYTES) reply.destroy(new ReplyTooLarge())
    })
    reply.on("error", reject).on("end", () => resolve(utf8.decode(Buffer.concat(chunks))))
  })

/** The SDKs read such a reply only as text or JSON. A web stream around it would be a tenth of a call's cost. */
const buffered = (text: string, init: ResponseInit): Response =>
  Object.assign(new Response(null, init), {
    text: async () => text,
    json: async (): Promise<unknown> => JSON.parse(text)
  })

const toResponse = async (reply: IncomingMessage): Promise<Response> => {
  const headers = Object.entries(reply.headers).map(([name, value]): [string, string] => [name, String(value)])
  const init = { status: reply.statusCode, headers }
  const streamed = reply.statusCode === 200 && reply.headers["content-type"]?.includes("text/event-stream")
  return streamed ? new Response(bounded(reply), init) : buffered(await whole(reply), init)
}

/**
 * The `fetch` that model SDKs are given. Node's own follows redirects away from the configured endpoint, reads a reply
 * of any size, and gives up after five minutes, which a local model can need.
 */
export const boundedFetch = (url: string | URL | Request, init: RequestInit = {}): Promise<Response> =>
  new Promise((resolve, reject) => {
    init.signal?.throwIfAborted()
    const target = new URL(url instanceof Request ? url.url : url)
    const { send, agent } = target.protocol === "https:" ? HTTPS : HTTP
    const headers = init.headers instanceof Headers ? init.headers : new Headers(init.headers)
    const request = send(target, { agent, method: init.method, headers: Object.fromEntries(headers) })
    // Node's `signal` option destroys the socket with an error, which is uncaught if the whole reply has just arrived.
    init.signal?.addEventListener("abort", () => request.destroy(), { once: true })
    request.on("response", (reply) => toResponse(reply).then(resolve, reject))
    request.on("error", reject).end(typeof init.body === "string" ? init.body : undefined)
  })
