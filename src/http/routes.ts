import * as Response from "@effect/platform/HttpServerResponse"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Predicate from "effect/Predicate"
import type * as Scope from "effect/Scope"
import { version } from "../domain/version.ts"
import { Admission } from "../services/limits/Admission.ts"
import { RateLimit } from "../services/limits/RateLimit.ts"
import { Metrics } from "../services/metrics.ts"
import { Settings } from "../services/settings/Settings.ts"
import type { Agent, Route } from "./Agent.ts"
import type { Call } from "./Call.ts"
import { errorReply, unreadable } from "./a2a/envelope.ts"
import { answerRpc } from "./a2a/rpc.ts"
import type { Tasks } from "./a2a/tasks.ts"
import type { Access } from "./access.ts"
import { makeBodyReader, parseBody } from "./body.ts"
import { cardResponse } from "./card.ts"
import { Health, openApiOf } from "./openapi.ts"
import { answerPlain } from "./plain.ts"
import type { Failure } from "./problems.ts"

export interface Endpoint {
  readonly method: "GET" | "POST"
  /** Needs no token. */
  readonly open?: boolean
  readonly answer: (
    call: Call
  ) => Effect.Effect<Response.HttpServerResponse, Failure, Metrics | RateLimit | Scope.Scope>
}

export const LONGEST_UPLOAD_MILLIS = 30_000

const isPlain = (body: unknown): boolean => Predicate.isRecord(body) && !("jsonrpc" in body) && !("method" in body)

/** Every endpoint of a server, by path. */
export const makeEndpoints = Effect.fnUntraced(function* (agent: Agent, tasks: Tasks, access: Access) {
  const settings = yield* Settings
  const admission = yield* Admission
  const metrics = yield* Metrics
  const limit = yield* RateLimit
  const secured = settings.authTokens.length > 0
  const readBody = makeBodyReader(Math.min(settings.deadlineMillis, LONGEST_UPLOAD_MILLIS))

  const page = (make: (call: Call) => Response.HttpServerResponse, open = false): Endpoint => ({
    method: "GET",
    open,
    answer: (call) => Effect.sync(() => make(call))
  })

  const health = () => {
    const { closed, ...load } = admission.load()
    const body = Health.make({ status: closed ? "stopping" : "ok", agent: agent.name, version, ...load })
    return Response.unsafeJson(body, { status: closed ? 503 : 200 })
  }

  const card = page(({ request }) => cardResponse(agent, request, access.publicUrl(request), secured), true)

  const root = Effect.fnUntraced(function* (call: Call) {
    const body = parseBody(yield* readBody(call.request))
    if (Either.isLeft(body)) {
      if (body.left._tag === "TooLarge") return yield* body.left
      return Response.unsafeJson(yield* errorReply(null, unreadable(call.request, body.left.message)))
    }
    if (agent.plain !== undefined && isPlain(body.right)) return yield* answerPlain(agent.plain, call, body.right)
    return yield* answerRpc(tasks, call, body.right)
  })

  const own = (route: Route): Endpoint => ({
    method: "POST",
    answer: ({ request, client }) =>
      readBody(request).pipe(
        Effect.tap(() => limit.consume(client)),
        Effect.flatMap(parseBody),
        Effect.flatMap(route.respond),
        Effect.map((reply) => Response.unsafeJson(reply))
      )
  })

  return new Map<string, Endpoint>([
    ["/", { method: "POST", answer: root }],
    ["/health", page(health, true)],
    ["/.well-known/agent-card.json", card],
    ["/.well-known/agent.json", card],
    [
      "/metrics",
      page(() =>
        Response.text(metrics.render(admission.load()), { contentType: "text/plain; version=0.0.4; charset=utf-8" })
      )
    ],
    ["/openapi.json", page(() => Response.unsafeJson(openApiOf(agent, secured)))],
    ...(agent.routes ?? []).map((route) => [route.path, own(route)] as const)
  ])
})
