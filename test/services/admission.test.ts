import { expect, it } from "@effect/vitest"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as Layer from "effect/Layer"
import * as TestClock from "effect/TestClock"
import { Admission } from "../../src/services/limits/Admission.ts"
import { Metrics } from "../../src/services/metrics.ts"
import { settingsLayer } from "../../src/services/settings/Settings.ts"

/** Offers jobs of these lengths at once, and gives for each the second at which it ended, and how. */
const endsOf = (seconds, settings) =>
  Effect.gen(function* () {
    const { admit, load } = yield* Admission
    const job = (length) =>
      admit(Effect.sleep(length * 1000)).pipe(
        Effect.match({ onSuccess: () => "done", onFailure: (error) => error._tag }),
        Effect.zipWith(Clock.currentTimeMillis, (outcome, now) => `${now / 1000} ${outcome}`)
      )
    const fibers = yield* Effect.forEach(seconds, (length) => Effect.fork(job(length)))
    yield* TestClock.adjust("5 minutes")
    expect(load()).toMatchObject({ running: 0, queued: 0 })
    return yield* Fiber.joinAll(fibers)
  }).pipe(Effect.provide(Layer.provide(Admission.Default, [Metrics.Default, settingsLayer(settings)])))

it.effect("runs five at once, and the rest in order", () =>
  Effect.map(endsOf([1, 2, 3, 4, 5, 10, 10], {}), (ends) => expect(ends.slice(5)).toEqual(["11 done", "12 done"]))
)

it.effect("counts the deadline from the end of the wait, and lets nobody wait over a minute", () =>
  Effect.map(endsOf([25, 99, 25, 1], { concurrency: 1 }), (ends) =>
    expect(ends).toEqual(["25 done", "55 ModelError", "80 done", "60 Overloaded"])
  )
)

it.effect("turns away the 101st in the queue", () =>
  Effect.map(endsOf(Array(102).fill(0.5), { concurrency: 1 }), (ends) =>
    expect(ends.slice(100)).toEqual(["50.5 done", "0 Overloaded"])
  )
)
