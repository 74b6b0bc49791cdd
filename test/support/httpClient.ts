import { randomUUID } from "node:crypto"

type Headers = Record<string, string>

/** An A2A 0.3 message: text gives a text part, and anything else a data part. */
export const messageOf = (content: unknown, fields: object = {}) => ({
  kind: "message",
  role: "user",
  messageId: randomUUID(),
  parts: [typeof content === "string" ? { kind: "text", text: content } : { kind: "data", data: content }],
  ...fields
})

/** The JSON events of a server-sent stream, as they arrive. */
export async function* eventsOf(response: Response) {
  let pending = ""
  for await (const text of response.body!.pipeThrough(new TextDecoderStream())) {
    const frames = (pending + text).split("\n\n")
    pending = frames.pop()!
    for (const frame of frames) if (frame.startsWith("data: ")) yield JSON.parse(frame.slice(6))
  }
}

export const allEvents = async (response: Response) => {
  const events = []
  for await (const event of eventsOf(response)) events.push(event)
  return events
}

/** Plain HTTP calls to a server. `headers` go with each. */
export const clientOf = (url: string, headers: Headers = {}) => {
  const post = (path: string, body: unknown, init: { headers?: Headers; signal?: AbortSignal } = {}) =>
    fetch(url + path, {
      ...init,
      method: "POST",
      headers: { "content-type": "application/json", ...headers, ...init.headers },
      body: typeof body === "string" || body instanceof Uint8Array ? body : JSON.stringify(body)
    })
  const call = (method: string, params: unknown, init = {}) =>
    post("/", { jsonrpc: "2.0", id: 1, method, params }, init)
  // oxlint-disable-next-line typescript/no-explicit-any
  const rpc = async (method: string, params: unknown): Promise<any> => (await call(method, params)).json()
  return {
    post,
    call,
    rpc,
    get: (path: string, extra: Headers = {}) => fetch(url + path, { headers: { ...headers, ...extra } }),
    /** Sends a message and gives the finished task. `fields` go into the message, such as its contextId. */
    send: async (content: unknown, fields = {}) =>
      (await rpc("message/send", { message: messageOf(content, fields) })).result,
    /** Sends a message and gives the task at once. */
    start: async (content: unknown, fields = {}) =>
      (await rpc("message/send", { message: messageOf(content, fields), configuration: { blocking: false } })).result,
    /** Streams a message and gives every event's result. */
    stream: async (content: unknown, fields = {}) =>
      (await allEvents(await call("message/stream", { message: messageOf(content, fields) }))).map(
        (event) => event.result
      )
  }
}
