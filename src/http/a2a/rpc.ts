// JSON-RPC over HTTP: the envelope and the choice of version. The SDK's transports translate the rest.
import { isLegacyJsonRpcMethod, isV1JsonRpcMethod } from "@a2a-js/sdk/compat/v0_3"
import { LegacyJsonRpcTransportHandler } from "@a2a-js/sdk/compat/v0_3/server"
import { A2AError, RequestMalformedError, VersionNotSupportedError } from "@a2a-js/sdk/errors"
import { JsonRpcTransportHandler, ServerCallContext } from "@a2a-js/sdk/server"
import * as Response from "@effect/platform/HttpServerResponse"
import type * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Exit from "effect/Exit"
import * as FiberSet from "effect/FiberSet"
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"
import type { Overloaded } from "../../domain/errors.ts"
import { Metrics } from "../../services/metrics.ts"
import type { Call } from "../Call.ts"
import { report } from "../problems.ts"
import { eventStream } from "../responses.ts"
import { type Exchange, makeHandler } from "./handler.ts"
import { makeOperations } from "./operations.ts"
import type { Tasks } from "./tasks.ts"
import { VERSIONS, requestedVersion } from "./versions.ts"

export const PARSE_ERROR = -32700
const INVALID_REQUEST = -32600
const METHOD_NOT_FOUND = -32601
const INTERNAL_ERROR = -32603

const Id = Schema.Union(Schema.String, Schema.Int, Schema.Null)
const Envelope = Schema.Struct({
  jsonrpc: Schema.Literal("2.0"),
  id: Schema.optional(Id),
  method: Schema.NonEmptyString,
  params: Schema.optional(Schema.Unknown)
})
type Envelope = typeof Envelope.Type
const isEnvelope = Schema.is(Envelope)
const hasId = Schema.is(Schema.Struct({ id: Id }))

interface RpcError {
  readonly code: number
  readonly message: string
}

/** Logs and counts a request that the protocol refuses, and gives the reply. */
export const rpcFailure = (id: typeof Id.Type | undefined, error: RpcError) =>
  Effect.gen(function* () {
    yield* Effect.logWarning("JSON-RPC request refused", { rpc_code: error.code })
    yield* (yield* Metrics).countError("json_rpc")
    return Response.unsafeJson({ jsonrpc: "2.0", id: id ?? null, error })
  })

/** In the SDK a 0.3 `configuration` without `blocking` returns at once; the Python SDK's servers wait. */
const blockingByDefault = (envelope: Envelope): Envelope => {
  const { params } = envelope
  if (!Predicate.isRecord(params) || !Predicate.isRecord(params.configuration)) return envelope
  const configuration = { ...params.configuration, blocking: params.configuration.blocking ?? true }
  return { ...envelope, params: { ...params, configuration } }
}

const dispatch = Effect.fnUntraced(function* (tasks: Tasks, call: Call, envelope: Envelope) {
  const legacy = !isV1JsonRpcMethod(envelope.method)
  const Transport = legacy ? LegacyJsonRpcTransportHandler : JsonRpcTransportHandler
  const toRpcError = (error: unknown): RpcError =>
    legacy
      ? LegacyJsonRpcTransportHandler.mapToLegacyJSONRPCError(error)
      : JsonRpcTransportHandler.mapToJSONRPCError(error)

  // The SDK shows a client whatever is thrown at it, so the server's own failures go around it.
  let broken: Cause.Cause<Overloaded> | undefined
  let headers = {}
  const runPromise = yield* FiberSet.makeRuntimePromise<Metrics>()
  const exchange: Exchange = {
    legacy,
    setHeaders: (extra) => (headers = extra),
    run: async (effect) => {
      const expected = Effect.catchIf(
        Effect.map(effect, Either.right),
        (error) => error instanceof A2AError,
        (error) => Effect.succeed(Either.left(error))
      )
      const exit = await runPromise(Effect.exit(expected))
      if (Exit.isSuccess(exit)) return Either.getOrThrowWith(exit.value, (error) => error)
      broken = exit.cause
      throw new A2AError()
    }
  }

  const refuse = (error: RpcError) => {
    if (broken !== undefined) return Effect.failCause(broken)
    // What is left is a TypeError from the SDK's translation of parameters that it did not expect.
    return rpcFailure(
      envelope.id,
      error.code === INTERNAL_ERROR ? toRpcError(new RequestMalformedError("The parameters are malformed.")) : error
    )
  }

  const transport = new Transport(makeHandler(makeOperations(tasks, call), exchange))
  const reply = yield* Effect.promise<unknown>(() =>
    transport.handle({ ...(legacy ? blockingByDefault(envelope) : envelope) }, new ServerCallContext())
  )
  if (isFailure(reply)) return yield* refuse(reply.error)
  if (!isStream(reply)) return Response.unsafeJson(reply, { headers })

  const next = Effect.tryPromise(() => reply.next())
  const first = yield* Effect.either(next)
  if (Either.isLeft(first)) return yield* refuse(toRpcError(first.left.error))

  const lastWords = (thrown: unknown) =>
    broken === undefined
      ? Effect.succeed(toRpcError(thrown))
      : Effect.map(report(broken), ({ error }) => ({ code: INTERNAL_ERROR, message: error.message }))
  const stream = yield* eventStream((send) =>
    Effect.gen(function* () {
      for (let event = first.right; !event.done; event = yield* next) yield* send(event.value)
    }).pipe(
      Effect.catchAll(({ error: thrown }) =>
        Effect.flatMap(lastWords(thrown), (error) => send({ jsonrpc: "2.0", id: envelope.id ?? null, error }))
      )
    )
  )
  return Response.setHeaders(stream, headers)
})

const isStream = (reply: unknown): reply is AsyncIterator<unknown> => Predicate.hasProperty(reply, Symbol.asyncIterator)
const isFailure = Schema.is(Schema.Struct({ error: Schema.Struct({ code: Schema.Number, message: Schema.String }) }))

export const answerRpc = (tasks: Tasks, call: Call, body: unknown) => {
  if (!isEnvelope(body)) {
    return rpcFailure(hasId(body) ? body.id : null, {
      code: INVALID_REQUEST,
      message: "This is not a JSON-RPC 2.0 request."
    })
  }
  if (!VERSIONS.includes(requestedVersion(call.request) ?? "0.3")) {
    const error = new VersionNotSupportedError(`A2A-Version must be ${VERSIONS.join(" or ")}.`)
    return rpcFailure(body.id, JsonRpcTransportHandler.mapToJSONRPCError(error))
  }
  if (!isV1JsonRpcMethod(body.method) && !isLegacyJsonRpcMethod(body.method)) {
    return rpcFailure(body.id, { code: METHOD_NOT_FOUND, message: "There is no such method." })
  }
  return dispatch(tasks, call, body)
}
