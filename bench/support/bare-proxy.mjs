// The least that a server can do: read the request, make the model call that it was started with, and pass on the text.
import { createServer, request } from "node:http"
import { json } from "node:stream/consumers"

const [endpoint, call] = process.argv.slice(2)
const body = JSON.parse(call)

const server = createServer(async (incoming, outgoing) => {
  await json(incoming)
  const options = { method: "POST", headers: { "content-type": "application/json" } }
  const reply = await new Promise((resolve) => request(endpoint, options, resolve).end(JSON.stringify(body)))
  const tests = (await json(reply)).choices[0].message.content
  outgoing.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify({ tests }))
})
server.listen(0, "127.0.0.1", () => process.send(`http://127.0.0.1:${server.address().port}`))
process.on("disconnect", () => process.exit())
