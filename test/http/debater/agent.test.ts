import * as Effect from "effect/Effect"
import { describe, expect, it, vi } from "vitest"
import { makeDebater } from "../../../src/cli/debate/agent.ts"
import { connect } from "../../../src/services/A2aClient.ts"
import { testModel } from "../../support/model.ts"
import { pythonWith, runPython, withoutPython } from "../../support/python.ts"
import { allEvents, testServer } from "../../support/server.ts"
import { hasStructure, onAskedSide, speech, speechLines } from "../../support/speech.ts"
import judge from "./judge.py"

const ASK = { topic: "Voting should be compulsory", stance: "Con" }
const MISSING = "Invalid input: missing debate topic or stance."
const SSE = { headers: { accept: "text/event-stream" } }

const serving = async (script = onAskedSide) => {
  const model = await testModel(script)
  return { ...(await testServer(makeDebater, model.settings)), calls: model.calls }
}

describe("over A2A", () => {
  it("has a card whose every example gets a speech", async () => {
    const { get, send } = await serving()
    const card = await (await get("/.well-known/agent-card.json")).json()
    expect(card).toMatchObject({ name: "Purple Debater", capabilities: { streaming: true } })
    expect(card.skills.map(({ id }) => id)).toEqual(["debate.argue", "debate.rebut"])
    for (const example of card.skills.flatMap(({ examples }) => examples)) {
      expect((await send(example, { contextId: "one" })).status.state).toBe("completed")
    }
  })

  it("holds the speech once in a finished task, with its metadata", async () => {
    const evidence = [{ source: "Political science", text: "Turnout evens out." }]
    const task = await (await serving()).send({ ...ASK, evidence })
    expect(task.status.message).toBeUndefined()
    expect(task.artifacts.flatMap(({ parts }) => parts)).toEqual([{ kind: "text", text: speech("Con") }])
    expect(task.metadata).toMatchObject({
      stance: "Con",
      round: 1,
      confidence: expect.any(Number),
      sources: ["Political science"]
    })
  })

  it("streams each section as a working update to a 1.0 client", async () => {
    const agent = await Effect.runPromise(connect((await serving()).url))
    const updates = []
    const reply = await Effect.runPromise(agent.send({ data: ASK }, (text) => Effect.sync(() => updates.push(text))))
    expect(updates).toEqual(Object.values(speechLines("Con")))
    expect(reply).toMatchObject({ text: speech("Con"), metadata: { stance: "Con" } })
  })

  it.each([{ topic: "Zoos" }, "Hello", "Your opponent said: No. Present your next argument."])(
    "rejects %j",
    async (content) => {
      const { status } = await (await serving()).send(content)
      expect([status.state, status.message.parts[0].text]).toEqual(["rejected", expect.stringContaining(MISSING)])
    }
  )

  it("stops the model call when the task is cancelled", async () => {
    const { start, rpc, calls } = await serving({ content: "**Position", fault: "stall" })
    const { id } = await start(ASK)
    await vi.waitUntil(() => calls.length === 1, 20_000)
    await rpc("tasks/cancel", { id })
    await vi.waitUntil(() => calls[0].aborted, 20_000)
    expect((await rpc("tasks/get", { id })).result.status.state).toBe("canceled")
  })

  it.skipIf(withoutPython)("keeps its side for three rounds under a judge on Python's SDK", async () => {
    const [pro, con] = [await serving(), await serving()]
    const python = await pythonWith(["a2a-sdk==0.3.24"])
    const { code, output } = await runPython(python, ["judge.py", ASK.topic, pro.url, con.url], { "judge.py": judge })
    expect(code, output).toBe(0)
    const debate = JSON.parse(output.trim().split("\n")[0])
    for (const stance of ["Pro", "Con"]) {
      expect(debate[stance].map((text) => hasStructure(text, stance))).toEqual([true, true, true])
    }
    expect(pro.calls.at(-1).prompt).toContain("<opponent>\n**Position (Con):**")
  })
})

describe("over plain HTTP", () => {
  it("answers both forms of body", async () => {
    const { post } = await serving()
    const message = { text: `Debate topic: '${ASK.topic}'`, stance: "against" }
    for (const body of [ASK, { request_id: "r1", sender: "me", skill: "debate.argue", message }]) {
      const reply = await (await post("/", body)).json()
      expect(reply).toMatchObject({ type: "agent_text_message", message: { text: speech("Con") } })
      expect([reply.metadata.stance, reply.metadata.request_id]).toEqual(["Con", body.request_id])
      expect(new Date(reply.timestamp).toISOString()).toBe(reply.timestamp)
    }
  })

  it("streams each section once, with the confidence on the last", async () => {
    const events = await allEvents(await (await serving()).post("/", ASK, SSE))
    expect(events.map(({ message }) => message.text)).toEqual(Object.values(speechLines("Con")))
    expect(events.at(-1).metadata).toMatchObject({ final: true, confidence: expect.any(Number) })
  })

  it.each([
    {},
    { topic: " ", stance: "Pro" },
    { topic: "Zoos", stance: "maybe" },
    { message: { text: "Debate topic: 'Zoos'" } }
  ])("gives 400 for %j, streaming or not", async (body) => {
    const { post, calls } = await serving()
    for (const response of [await post("/", body), await post("/", body, SSE)]) {
      expect([response.status, await response.json()]).toEqual([400, { type: "error", message: MISSING }])
    }
    expect(calls).toEqual([])
  })
})
