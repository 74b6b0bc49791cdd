import { type IncomingMessage, request as httpRequest } from "node:http"
import { request as httpsRequest } from "node:https"

export const MAX_REPLY_BYTES = 8 * 1024 * 1024

export class ReplyTooLarge extends Error {}

async function* bounded(reply: IncomingMessage): AsyncGenerator<Buffer> {
  let size = 0
  for await (const chunk of reply) {
    size += chunk.length
    if (size > MAX_REPLY_BYTES) throw new ReplyTooLarge()
    yield chunk
  }
}

const whole = async (reply: IncomingMessage): Promise<Buffer | null> => {
  const chunks: Array<Buffer> = []
  for await (const chunk of bounded(reply)) chunks.push(chunk)
  return chunks.length === 0 ? null : Buffer.concat(chunks)
}

const toResponse = async (reply: IncomingMessage): Promise<Response> => {
  const headers = Object.entries(reply.headers).map(([name, value]): [string, string] => [name, String(value)])
  const streamed = reply.statusCode === 200 && reply.headers["content-type"]?.includes("text/event-stream")
  return new Response(streamed ? bounded(reply) : await whole(reply), { status: reply.statusCode, headers })
}

/**
 * The `fetch` that model SDKs are given. Node's own follows redirects away from the configured endpoint, reads a reply
 * of any size, and gives up after five minutes, which a local model can need.
 */
export const boundedFetch = (url: string | URL | Request, init: RequestInit = {}): Promise<Response> =>
  new Promise((resolve, reject) => {
    init.signal?.throwIfAborted()
    const target = new URL(url instanceof Request ? url.url : url)
    const send = target.protocol === "https:" ? httpsRequest : httpRequest
    const request = send(target, { method: init.method, headers: Object.fromEntries(new Headers(init.headers)) })
    // Node's `signal` option destroys the socket with an error, which is uncaught if the whole reply has just arrived.
    init.signal?.addEventListener("abort", () => request.destroy(), { once: true })
    request.on("response", (reply) => toResponse(reply).then(resolve, reject))
    request.on("error", reject).end(typeof init.body === "string" ? init.body : undefined)
  })
