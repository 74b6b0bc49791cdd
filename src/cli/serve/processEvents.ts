import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Runtime from "effect/Runtime"

/** Puts what Node would print by itself into the JSON log, where secrets are masked. */
export const logProcessEvents = Effect.gen(function* () {
  const log = Runtime.runSync(yield* Effect.runtime())
  const onWarning = (warning: Error) => log(Effect.logWarning(warning.message, { warning: warning.name }))
  const onCrash = (error: unknown) => {
    log(Effect.logFatal("an internal error stopped the server", Cause.die(error)))
    process.exit(1)
  }
  process.removeAllListeners("warning").on("warning", onWarning).on("uncaughtException", onCrash)
  yield* Effect.addFinalizer(() =>
    Effect.sync(() => process.off("warning", onWarning).off("uncaughtException", onCrash))
  )
})
