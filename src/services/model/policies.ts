// Each policy takes a model and gives a model, so that they stack, and no pipeline step knows of them.
import * as Effect from "effect/Effect"
import { pipe } from "effect/Function"
import * as Layer from "effect/Layer"
import * as Stream from "effect/Stream"
import type { ChatEvent, ChatRequest, Usage } from "../../domain/chat.ts"
import { ModelError } from "../../domain/errors.ts"
import { millisLeft } from "../Deadline.ts"
import { Model, type ModelService } from "./Model.ts"

export type Policy = (model: ModelService) => ModelService

const BACKOFF_MILLIS = [1000, 2000, 4000]
/** Where there is no deadline, this bounds what `Retry-After` can ask for. */
const LONGEST_WAIT_MILLIS = 120_000

export const aroundCalls = (
  model: ModelService,
  around: <A>(call: Effect.Effect<A, ModelError>) => Effect.Effect<A, ModelError>
): ModelService => ({
  ...model,
  complete: (request) => around(model.complete(request)),
  embed: (texts, dimensions) => around(model.embed(texts, dimensions)),
  moderate: (text) => around(model.moderate(text))
})

/** Limits one attempt; for a stream, from its start to its end. */
export const withTimeout =
  (millis: number): Policy =>
  (model) => {
    const onTimeout = () =>
      new ModelError({ reason: "Timeout", message: `The model did not answer within ${millis / 1000} s.` })
    return {
      ...aroundCalls(model, Effect.timeoutFail({ duration: millis, onTimeout })),
      stream: (request) => Stream.interruptWhen(model.stream(request), Effect.delay(Effect.failSync(onTimeout), millis))
    }
  }

/** Waits for the next attempt, or fails with `error` when there can be none before the deadline. */
const pauseAfter = (error: ModelError, retries: number, backoff: ReadonlyArray<number>) =>
  Effect.gen(function* () {
    const wait = Math.max(backoff[retries] ?? Infinity, error.retryAfterMillis ?? 0)
    if (error.reason === "Rejected" || wait > LONGEST_WAIT_MILLIS || wait >= (yield* millisLeft)) return yield* error
    yield* Effect.logWarning("model call failed; retrying", {
      error: error.message,
      retry: retries + 1,
      wait: wait / 1000
    })
    yield* Effect.sleep(wait)
  })

/** Retries a transient failure once for each wait of `backoff`, or later if the provider asks for that. */
export const withRetry =
  (backoff: ReadonlyArray<number> = BACKOFF_MILLIS): Policy =>
  (model) => {
    const retried = <A>(call: Effect.Effect<A, ModelError>, retries = 0): Effect.Effect<A, ModelError> =>
      Effect.catchAll(call, (error) =>
        Effect.flatMap(pauseAfter(error, retries, backoff), () => retried(call, retries + 1))
      )

    const stream = (request: ChatRequest, retries = 0): Stream.Stream<ChatEvent, ModelError> =>
      Stream.suspend(() => {
        let started = false
        return model.stream(request).pipe(
          Stream.tap(() => Effect.sync(() => (started = true))),
          Stream.catchAll((error) =>
            started
              ? Stream.fail(error)
              : Stream.unwrap(Effect.map(pauseAfter(error, retries, backoff), () => stream(request, retries + 1)))
          )
        )
      })

    return { ...aroundCalls(model, retried), stream: (request) => stream(request) }
  }

/** Tells `record` the tokens of each finished reply. */
export const onUsage =
  (record: (usage: Usage) => Effect.Effect<void>): Policy =>
  (model) => ({
    ...model,
    complete: (request) => Effect.tap(model.complete(request), ({ usage }) => record(usage)),
    stream: (request) =>
      Stream.tap(model.stream(request), (event) => (event.type === "finish" ? record(event.usage) : Effect.void))
  })

export const withUsageLog: Policy = (model) =>
  onUsage((usage) =>
    Effect.logInfo("model usage", {
      model: model.name,
      prompt_tokens: usage.promptTokens,
      completion_tokens: usage.completionTokens
    })
  )(model)

/** The usual stack: a timeout for each attempt, retries around that, and a log of the tokens. */
export const resilient =
  (options: { readonly timeoutMillis: number; readonly backoffMillis?: ReadonlyArray<number> }): Policy =>
  (model) =>
    pipe(model, withTimeout(options.timeoutMillis), withRetry(options.backoffMillis), withUsageLog)

/** A policy as a layer that needs a model and provides one. */
export const policyLayer = (policy: Policy): Layer.Layer<Model, never, Model> =>
  Layer.effect(Model, Effect.map(Model, policy))
