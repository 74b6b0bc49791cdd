import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import { ModelError } from "../domain/errors.ts"

/** When the current request's work must end, in milliseconds on the Effect clock. */
class Deadline extends Context.Reference<Deadline>()("Deadline", { defaultValue: () => Infinity }) {}

export const millisLeft: Effect.Effect<number> = Effect.zipWith(
  Deadline,
  Clock.currentTimeMillis,
  (deadline, now) => deadline - now
)

/** Stops `work` after `millis`, and lets what runs inside it see how long it has left. */
export const withDeadline =
  (millis: number) =>
  <A, E, R>(work: Effect.Effect<A, E, R>): Effect.Effect<A, E | ModelError, R> =>
    Effect.flatMap(Clock.currentTimeMillis, (now) =>
      work.pipe(
        Effect.provideService(Deadline, now + millis),
        Effect.timeoutFail({
          duration: millis,
          onTimeout: () =>
            new ModelError({ reason: "Timeout", message: `The model did not answer within ${millis / 1000} s.` })
        })
      )
    )
