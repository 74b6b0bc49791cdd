import { createServer } from "node:http"
import { buffer } from "node:stream/consumers"
import * as Redacted from "effect/Redacted"
import { expect, it, onTestFinished } from "vitest"
import { TEST_KEY } from "../support/model.ts"
import { messageOf } from "../support/server.ts"
import { echoServer } from "./echo.ts"

it("exports a request's spans within the caller's trace, without its text or any key", async () => {
  const exports = []
  const collector = createServer(async (request, response) => {
    exports.push({ url: request.url, headers: request.headers, body: await buffer(request) })
    response.end()
  })
  await new Promise((resolve) => collector.listen(0, "127.0.0.1", resolve))
  onTestFinished(() => void collector.close())

  const server = await echoServer("fine", {
    otlpEndpoint: `http://127.0.0.1:${collector.address().port}/`,
    otlpHeaders: Redacted.make("authorization=Basic%20a=")
  })
  const traceId = "0af7651916cd43dd8448eb211c80319c"
  const headers = { traceparent: `00-${traceId}-b7ad6b7169203331-01`, "x-other": "private" }
  await (await server.call("message/send", { message: messageOf("private") }, { headers })).text()
  await server.stop()

  const sent = Buffer.concat(exports.map(({ body }) => body))
  expect(exports[0]).toMatchObject({ url: "/v1/traces", headers: { authorization: "Basic a=" } })
  expect(sent.toString("hex").split(traceId)).toHaveLength(3)
  for (const name of ["POST /", "echo.ask", "purple-agent"]) expect(sent.toString()).toContain(name)
  for (const secret of ["private", TEST_KEY]) expect(sent.toString()).not.toContain(secret)
})
