import * as Redacted from "effect/Redacted"
import { describe, expect, it } from "vitest"
import { heldReplies } from "../support/echoAgent.ts"
import { allEvents, clientOf, eventsOf, messageOf } from "../support/server.ts"
import { echoServer, eventually } from "./echo.ts"

const v1Message = (text, fields = {}) => ({
  messageId: crypto.randomUUID(),
  role: "ROLE_USER",
  parts: [{ text }],
  ...fields
})
const outline = (event) => [event.kind, event.status?.state, (event.status?.message ?? event.artifact)?.parts[0].text]
const stateOf = async (server, id) => (await server.rpc("tasks/get", { id })).result.status.state

describe("A2A 0.3", () => {
  it("answers with a task that holds the answer once", async () => {
    const server = await echoServer()
    const task = await server.send("hello", { contextId: "mine" })
    expect(task).toMatchObject({
      kind: "task",
      contextId: "mine",
      artifacts: [{ parts: [{ kind: "text", text: "re: hello" }] }],
      history: [{ taskId: task.id, parts: [{ text: "hello" }] }],
      metadata: { length: 9 }
    })
    expect(task.status).toEqual({ state: "completed", timestamp: expect.any(String) })
    expect((await server.rpc("tasks/get", { id: task.id })).result).toEqual(task)
    expect((await server.rpc("tasks/get", { id: task.id, historyLength: 0 })).result.history).toBeUndefined()
  })

  it("waits when the configuration does not say", async () => {
    const server = await echoServer({ content: "late", delayMillis: 50 })
    const params = { message: messageOf("hello"), configuration: { acceptedOutputModes: [] } }
    expect((await server.rpc("message/send", params)).result.status.state).toBe("completed")
  })

  it("streams working at once, each update, one whole artifact and the end", async () => {
    const events = await (await echoServer("a\u2028b")).stream("hello")
    expect(events.map(outline)).toEqual([
      ["task", "working", undefined],
      ["status-update", "working", undefined],
      ["status-update", "working", "asking"],
      ["status-update", "working", "asked"],
      ["artifact-update", undefined, "a\u2028b"],
      ["status-update", "completed", undefined]
    ])
    expect(events.at(-1)).toMatchObject({ final: true, metadata: { length: 3 } })
  })

  it.each([
    ["invalid", "rejected", "invalid_request"],
    ["bug", "failed", "internal"],
    ["hello", "failed", "model_failed"]
  ])("ends %s as %s", async (text, state, code) => {
    const task = await (await echoServer({ status: 401 })).send(text)
    expect(task).toMatchObject({ status: { state }, metadata: { error: { code } } })
    expect(task.status.message.parts).toEqual([{ kind: "text", text: task.metadata.error.message }])
    expect(JSON.stringify(task)).not.toContain("/some/path")
  })

  it("finishes a task whose client hung up, and lets it subscribe again", async () => {
    const held = heldReplies()
    const server = await echoServer(held.script)
    const stream = eventsOf(await server.call("message/stream", { message: messageOf("hello") }))
    const { id } = (await stream.next()).value.result
    await stream.return()
    await eventually(() => expect(server.model.calls).toHaveLength(1))

    const again = await server.call("tasks/resubscribe", { id })
    held.release()
    expect((await allEvents(again)).map((event) => outline(event.result)).slice(-2)).toEqual([
      ["artifact-update", undefined, "re: hello"],
      ["status-update", "completed", undefined]
    ])
    const [late] = await allEvents(await server.call("tasks/resubscribe", { id }))
    expect(late.result.artifacts[0].parts[0].text).toBe("re: hello")
    expect(server.model.calls.map((call) => call.aborted)).toEqual([false])
  })

  it("stops the model call on cancel", async () => {
    const server = await echoServer({ fault: "hang" })
    const { id } = await server.start("hello")
    await eventually(() => expect(server.model.calls).toHaveLength(1))
    const watching = await server.call("tasks/resubscribe", { id })
    expect((await server.rpc("tasks/cancel", { id })).result.status.state).toBe("canceled")
    await eventually(() => expect(server.model.calls[0].aborted).toBe(true))
    expect((await allEvents(watching)).at(-1).result).toMatchObject({ status: { state: "canceled" }, final: true })
    expect(await stateOf(server, id)).toBe("canceled")
  })

  it("reads a text file that is sent inline", async () => {
    const parts = [{ kind: "file", file: { mimeType: "text/x-python", bytes: btoa("hello") } }]
    expect((await (await echoServer()).send("", { parts })).artifacts[0].parts[0].text).toBe("re: hello")
  })
})

describe("A2A 1.0", () => {
  it("sends, streams and gets", async () => {
    const server = await echoServer()
    const client = clientOf(server.url, { "A2A-Version": "1.0" })
    const { task } = (await client.rpc("SendMessage", { message: v1Message("hello") })).result
    expect(task).toMatchObject({
      status: { state: "TASK_STATE_COMPLETED" },
      artifacts: [{ parts: [{ text: "re: hello" }] }]
    })
    expect((await client.rpc("GetTask", { id: task.id })).result).toEqual(task)
    expect((await client.rpc("SubscribeToTask", { id: task.id })).error.code).toBe(-32004)
    const events = await allEvents(await client.call("SendStreamingMessage", { message: v1Message("hello") }))
    expect(events.map((event) => Object.keys(event.result)[0]).slice(-2)).toEqual(["artifactUpdate", "statusUpdate"])
  })

  it.each([
    ["0.3.0", undefined],
    ["1.0.1", undefined],
    ["2.0", -32009]
  ])("reads the version %s", async (version, code) => {
    const client = clientOf((await echoServer()).url, { "A2A-Version": version })
    expect((await client.rpc("message/send", { message: messageOf("hello") })).error?.code).toBe(code)
  })
})

it("gives each protocol mistake its code", async () => {
  const server = await echoServer()
  const done = await server.send("hello")
  const sending = (fields) => ["message/send", { message: messageOf("hello", fields) }]
  const mistakes = [
    [-32601, "no/such", {}],
    [-32601, "toString", {}],
    [-32602, "message/send", {}],
    [-32602, ...sending({ parts: [] })],
    [-32602, ...sending({ parts: [{ kind: "text", text: 1 }] })],
    [-32602, ...sending({ parts: [{ kind: "file" }] })],
    [-32602, ...sending({ contextId: "\u0000" })],
    [-32602, "tasks/get", { id: 7 }],
    [-32602, "tasks/get", { id: done.id, historyLength: -1 }],
    [-32602, "ListTasks", { pageToken: "made up" }],
    [-32005, ...sending({ parts: [{ kind: "file", file: { uri: server.url } }] })],
    [-32001, ...sending({ taskId: "unknown" })],
    [-32004, ...sending({ taskId: done.id })],
    [-32001, "tasks/get", { id: "unknown" }],
    [-32001, "tasks/resubscribe", { id: "unknown" }],
    [-32002, "tasks/cancel", { id: done.id }],
    [-32003, "tasks/pushNotificationConfig/get", { id: done.id }]
  ]
  for (const [code, method, params] of mistakes) {
    expect([method, params, (await server.rpc(method, params)).error?.code]).toEqual([method, params, code])
  }
  const asText = { headers: { "content-type": "text/plain" } }
  expect((await (await server.post("/", "hello", asText)).json()).error.code).toBe(-32005)
  expect(await (await server.post("/", "{")).json()).toMatchObject({ id: null, error: { code: -32700 } })
  expect(await (await server.post("/", { id: 3, method: "tasks/get" })).json()).toMatchObject({
    id: 3,
    error: { code: -32600 }
  })
})

describe("a message that is sent again", () => {
  it("gets the first task, with no second model call and no charge on the rate limit", async () => {
    const server = await echoServer({ content: "once", delayMillis: 50 }, { rateLimit: 2 })
    const first = await Promise.all([1, 2].map(() => server.send("hello", { messageId: "m" })))
    const replay = await server.stream("hello", { messageId: "m" })
    expect([first[1].id, replay[0].id]).toEqual([first[0].id, first[0].id])
    expect(replay.at(-2).artifact.parts[0].text).toBe("once")
    expect(server.model.calls).toHaveLength(1)
  })

  it("starts anew when the first failed, or the content differs", async () => {
    const server = await echoServer([{ status: 400 }, "fine"])
    const tasks = []
    for (const text of ["hello", "hello", "other"]) tasks.push(await server.send(text, { messageId: "m" }))
    expect(tasks.map((task) => task.status.state)).toEqual(["failed", "completed", "completed"])
    expect(server.model.calls).toHaveLength(3)
  })
})

describe("callers", () => {
  it("reach only their own tasks", async () => {
    const server = await echoServer(undefined, { authTokens: ["ann", "bob"].map(Redacted.make) })
    const [ann, bob] = ["ann", "bob"].map((token) => clientOf(server.url, { authorization: `Bearer ${token}` }))
    const { id } = await ann.send("hello", { messageId: "m" })
    for (const method of ["tasks/get", "tasks/cancel", "tasks/resubscribe"]) {
      expect((await bob.rpc(method, { id })).error.code).toBe(-32001)
    }
    expect((await bob.rpc("ListTasks", {})).result.tasks).toEqual([])
    expect((await bob.send("hello", { messageId: "m" })).id).not.toBe(id)

    const second = await ann.send("invalid")
    const page = (await ann.rpc("ListTasks", { pageSize: 1 })).result
    const next = (await ann.rpc("ListTasks", { pageSize: 1, pageToken: page.nextPageToken })).result
    expect([page.tasks[0].id, next.tasks[0].id, page.totalSize, next.nextPageToken]).toEqual([second.id, id, 2, ""])
    expect(next.tasks[0].artifacts).toBeUndefined()
  })

  it("list nothing when anonymous", async () => {
    const server = await echoServer()
    await server.send("hello")
    expect((await server.rpc("ListTasks", {})).result).toMatchObject({ tasks: [], totalSize: 0 })
  })
})

describe("a plain body", () => {
  const streaming = { headers: { accept: "text/event-stream" } }

  it("gets JSON, or a stream", async () => {
    const server = await echoServer()
    expect(await (await server.post("/", { text: "hi" })).json()).toEqual({ text: "re: hi" })
    const events = await allEvents(await server.post("/", { text: "hi" }, streaming))
    expect(events).toEqual([{ update: "asking" }, { update: "asked" }, { text: "re: hi" }])
  })

  it("fails with a status before the first event, and with an event after it", async () => {
    const server = await echoServer({ status: 404 })
    const early = await server.post("/", {}, streaming)
    expect([early.status, await early.json()]).toEqual([400, { oops: "That is invalid." }])
    const late = await allEvents(await server.post("/", { text: "hi" }, streaming))
    expect(late).toEqual([{ update: "asking" }, { oops: expect.stringContaining("404") }])
  })

  it("stops its model call when the client hangs up", async () => {
    const server = await echoServer({ fault: "hang" })
    const response = await server.post("/", { text: "hi" }, streaming)
    await eventually(() => expect(server.model.calls).toHaveLength(1))
    await response.body.cancel()
    await eventually(() => expect(server.model.calls[0].aborted).toBe(true))
  })
})
