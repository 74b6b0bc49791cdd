import { isUtf8 } from "node:buffer"
import type { IncomingMessage } from "node:http"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { InvalidRequest, Overloaded, TooLarge } from "../domain/errors.ts"
import { MAX_NESTING } from "../domain/testgen.ts"
import { Refusal } from "./problems.ts"

export const MAX_BODY_BYTES = 1024 * 1024
/** For all the bodies that are still arriving. */
const MAX_BUFFERED_BYTES = 32 * MAX_BODY_BYTES

const tooLarge = () => new TooLarge({ message: "The request's body is over 1 MiB." })

/** Makes one server's reader of request bodies. What follows a refusal is read and dropped, so that the client gets it. */
export const makeBodyReader = (timeoutMillis: number) => {
  let buffered = 0
  return (request: IncomingMessage) =>
    Effect.async<Buffer, TooLarge | Overloaded | Refusal>((resume) => {
      if (Number(request.headers["content-length"]) > MAX_BODY_BYTES) return resume(tooLarge())
      const chunks: Array<Buffer> = []
      let size = 0
      const stop = () => {
        clearTimeout(timer)
        request.off("data", onData).off("end", onEnd)
        buffered -= size
        size = chunks.length = 0
      }
      const finish: typeof resume = (outcome) => {
        stop()
        resume(outcome)
      }
      const onEnd = () => finish(Effect.succeed(Buffer.concat(chunks)))
      const onData = (chunk: Buffer) => {
        chunks.push(chunk)
        size += chunk.length
        buffered += chunk.length
        if (size > MAX_BODY_BYTES) finish(tooLarge())
        else if (buffered > MAX_BUFFERED_BYTES) {
          finish(
            new Overloaded({ message: "Too many uploads are under way; try again shortly.", retryAfterSeconds: 5 })
          )
        }
      }
      const timer = setTimeout(() => {
        const message = `The request's body did not arrive within ${timeoutMillis / 1000} s.`
        finish(new Refusal({ code: "invalid_request", message, headers: { connection: "close" } }))
      }, timeoutMillis)
      request.on("data", onData).on("end", onEnd)
      return Effect.sync(stop)
    })
}

/** Checked on the text, because what later copies or prints the value recurses. */
const nestsTooDeep = (json: string): boolean => {
  let depth = 0
  let quoted = false
  for (let index = 0; index < json.length; index++) {
    const character = json[index]
    if (character === '"') quoted = !quoted
    else if (quoted) index += character === "\\" ? 1 : 0
    else if (character === "}" || character === "]") depth--
    else if ((character === "{" || character === "[") && ++depth > MAX_NESTING) return true
  }
  return false
}

export const parseJson = (text: string): Either.Either<unknown, InvalidRequest | TooLarge> =>
  nestsTooDeep(text)
    ? Either.left(new TooLarge({ message: `The JSON is nested over ${MAX_NESTING} deep.` }))
    : Either.try({
        try: (): unknown => JSON.parse(text.replace(/^\ufeff/, "")),
        catch: () => new InvalidRequest({ message: "The request is not valid JSON." })
      })

export const parseBody = (body: Buffer): Either.Either<unknown, InvalidRequest | TooLarge> =>
  isUtf8(body) && !body.subarray(0, 2).includes(0)
    ? parseJson(body.toString())
    : Either.left(new InvalidRequest({ message: "The request is not UTF-8; send the JSON in that encoding." }))
