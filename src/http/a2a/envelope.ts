// JSON-RPC 2.0 itself, before any A2A method is looked at.
import type { IncomingMessage } from "node:http"
import { isLegacyJsonRpcMethod, isV1JsonRpcMethod } from "@a2a-js/sdk/compat/v0_3"
import { ContentTypeNotSupportedError, VersionNotSupportedError } from "@a2a-js/sdk/errors"
import { JsonRpcTransportHandler } from "@a2a-js/sdk/server"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import { Metrics } from "../../services/metrics.ts"
import { VERSIONS, requestedVersion } from "./versions.ts"

const PARSE_ERROR = -32700
const INVALID_REQUEST = -32600
const METHOD_NOT_FOUND = -32601
export const INTERNAL_ERROR = -32603

const Id = Schema.Union(Schema.String, Schema.Int, Schema.Null)

const Envelope = Schema.Struct({
  jsonrpc: Schema.Literal("2.0"),
  id: Schema.optional(Id),
  method: Schema.NonEmptyString,
  params: Schema.optional(Schema.Unknown)
})
export type Envelope = typeof Envelope.Type

export const RpcError = Schema.Struct({ code: Schema.Number, message: Schema.String })
export type RpcError = typeof RpcError.Type

const isEnvelope = Schema.is(Envelope)
const hasId = Schema.is(Schema.Struct({ id: Id }))

/** Logs and counts an error, and gives the JSON that answers `body` with it. */
export const errorReply = (body: unknown, error: RpcError) =>
  Effect.gen(function* () {
    yield* Effect.logWarning("JSON-RPC request refused", { rpc_code: error.code })
    yield* (yield* Metrics).countError("json_rpc")
    return { jsonrpc: "2.0", id: hasId(body) ? body.id : null, error }
  })

/** The error for a body that is not JSON. One that is JSON is read whatever its `Content-Type` says. */
export const unreadable = (request: IncomingMessage, message: string): RpcError =>
  /json|^$/i.test(request.headers["content-type"] ?? "")
    ? { code: PARSE_ERROR, message }
    : JsonRpcTransportHandler.mapToJSONRPCError(new ContentTypeNotSupportedError(`${message} Send application/json.`))

export const readEnvelope = (request: IncomingMessage, body: unknown): Either.Either<Envelope, RpcError> => {
  if (!isEnvelope(body)) return Either.left({ code: INVALID_REQUEST, message: "This is not a JSON-RPC 2.0 request." })
  if (!VERSIONS.includes(requestedVersion(request) ?? "0.3")) {
    const error = new VersionNotSupportedError(`A2A-Version must be ${VERSIONS.join(" or ")}.`)
    return Either.left(JsonRpcTransportHandler.mapToJSONRPCError(error))
  }
  // The SDK looks methods up with `in`, which also finds `toString`.
  const known = !(body.method in {}) && (isV1JsonRpcMethod(body.method) || isLegacyJsonRpcMethod(body.method))
  return known ? Either.right(body) : Either.left({ code: METHOD_NOT_FOUND, message: "There is no such method." })
}
