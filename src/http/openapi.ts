import * as JSONSchema from "effect/JSONSchema"
import * as Schema from "effect/Schema"
import { ErrorBody } from "../domain/task.ts"
import { version } from "../domain/version.ts"
import type { Agent, Route } from "./Agent.ts"
import { STATUS_OF } from "./problems.ts"

export const Health = Schema.Struct({
  status: Schema.Literal("ok", "stopping"),
  agent: Schema.String,
  version: Schema.String,
  running: Schema.Number,
  queued: Schema.Number
})

const ErrorResponse = Schema.Struct({ error: ErrorBody }).annotations({ identifier: "Error" })

export const openApiOf = (agent: Agent, secured: boolean) => {
  const schemas = {}
  const json = (schema: Schema.Schema.Any) => ({
    "application/json": {
      schema: JSONSchema.fromAST(schema.ast, {
        definitions: schemas,
        definitionPath: "#/components/schemas/",
        target: "openApi3.1",
        additionalPropertiesStrategy: "allow"
      })
    }
  })
  const anyObject = { "application/json": { schema: { type: "object" } } }

  const failures = (...statuses: ReadonlyArray<number>) =>
    Object.fromEntries(
      statuses.map((status) => {
        const codes = Object.entries(STATUS_OF).flatMap(([code, its]) => (its === status ? code : []))
        return [status, { description: codes.join(", "), content: json(ErrorResponse) }]
      })
    )

  const get = (operationId: string, summary: string, content: object, open = false) => ({
    get: {
      operationId,
      summary,
      ...(open && { security: [] }),
      responses: { 200: { description: summary, content }, ...(open ? failures(403) : failures(401, 403)) }
    }
  })

  const post = (route: Pick<Route, "operationId" | "summary">, request: object, response: object) => ({
    post: {
      operationId: route.operationId,
      summary: route.summary,
      requestBody: { required: true, content: request },
      responses: {
        200: { description: "The answer", content: response },
        ...failures(400, 401, 403, 413, 429, 500, 503)
      }
    }
  })

  return {
    openapi: "3.1.0",
    info: { title: agent.name, description: agent.description, version },
    ...(secured && { security: [{ bearer: [] }] }),
    paths: {
      ...Object.fromEntries(
        (agent.routes ?? []).map((route) => [route.path, post(route, json(route.request), json(route.response))])
      ),
      "/": post({ operationId: "a2a", summary: "A2A JSON-RPC, versions 0.3 and 1.0" }, anyObject, {
        ...anyObject,
        "text/event-stream": { schema: { type: "string" } }
      }),
      "/health": get("health", "Whether the server takes requests", json(Health), true),
      "/.well-known/agent-card.json": get("agentCard", "The A2A agent card", anyObject, true),
      "/metrics": get("metrics", "Prometheus metrics", { "text/plain": { schema: { type: "string" } } }),
      "/openapi.json": get("openApi", "This document", anyObject)
    },
    components: { schemas, ...(secured && { securitySchemes: { bearer: { type: "http", scheme: "bearer" } } }) }
  }
}
