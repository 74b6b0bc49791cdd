import { afterEach, beforeEach, expect, it, vi } from "vitest"
import { PurpleError, generateTests } from "../../src/cli/api.ts"
import { TEST_KEY, testModel } from "../support/model.ts"

const spec = 'def double(x: int) -> int:\n    """Doubles x.\n\n    >>> double(2)\n    4\n    """\n'
const direct = { spec, track: "tdd", strategy: "direct" }

beforeEach(() => {
  vi.stubEnv("OPENAI_API_KEY", "")
  vi.stubEnv("OPENAI_BASE_URL", "http://127.0.0.1:1")
})
afterEach(() => vi.unstubAllEnvs())

it("gives plain data without a model, whatever the host program's own variables say", async () => {
  vi.stubEnv("PORT", "a pipe")
  vi.stubEnv("TIMEOUT", "never")
  const result = await generateTests({ spec, track: "tdd", strategy: "offline", module: "maths" })
  expect(result.tests).toContain("from maths import double")
  expect(JSON.parse(JSON.stringify(result))).toStrictEqual(result)
})

it("calls the model that its options name", async () => {
  const model = await testModel(
    "```python\nfrom solution import double\n\ndef test_three():\n    assert double(3) == 6\n```"
  )
  const { tests, metadata } = await generateTests(direct, { baseUrl: model.url, apiKey: TEST_KEY, model: "mine" })
  expect([tests, metadata.model]).toEqual([expect.stringContaining("double(3) == 6"), "mine"])
})

it.each([
  ["invalid_request", { ...direct, track: "fast" }, {}, "x"],
  ["invalid_spec", { ...direct, spec: "x = (" }, {}, "x"],
  ["invalid_settings", direct, { apiKey: undefined }, "x"],
  ["invalid_settings", direct, { timeoutSeconds: -1 }, "x"],
  ["model_failed", direct, {}, { status: 401 }],
  ["model_timeout", direct, { timeoutSeconds: 0.05 }, { fault: "hang" }]
])("rejects with the code %s", async (code, request, options, reply) => {
  const { url } = await testModel(reply)
  const error = await generateTests(request, { baseUrl: url, apiKey: TEST_KEY, ...options }).catch((error) => error)
  expect(error).toBeInstanceOf(PurpleError)
  expect(error.code).toBe(code)
})

it("stops the model call when its signal aborts", async () => {
  const model = await testModel({ fault: "hang" })
  const stop = new AbortController()
  const outcome = generateTests(direct, { baseUrl: model.url, apiKey: TEST_KEY, signal: stop.signal }).catch(
    (why) => why
  )
  await vi.waitUntil(() => model.calls.length === 1, 20_000)
  stop.abort("enough")
  expect(await outcome).toBe("enough")
  await vi.waitUntil(() => model.calls[0].aborted, 20_000)
})
