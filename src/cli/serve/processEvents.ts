import { format } from "node:util"
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Runtime from "effect/Runtime"

/** Puts what Node and libraries would print by themselves into the JSON log, where secrets are masked. */
export const logProcessEvents = Effect.gen(function* () {
  const log = Runtime.runSync(yield* Effect.runtime())
  const onWarning = (warning: Error) => log(Effect.logWarning(warning.message, { warning: warning.name }))
  const onCrash = (error: unknown) => {
    log(Effect.logFatal("an internal error stopped the server", Cause.die(error)))
    process.exit(1)
  }
  // A library's words can quote a caller's text, which is logged only at DEBUG.
  const print = (...parts: Array<unknown>) => log(Effect.logDebug("a library printed", { text: format(...parts) }))
  const originals = { ...console }
  Object.assign(console, { log: print, info: print, debug: print, warn: print, error: print })
  process.removeAllListeners("warning").on("warning", onWarning).on("uncaughtException", onCrash)
  yield* Effect.addFinalizer(() =>
    Effect.sync(() => {
      Object.assign(console, originals)
      process.off("warning", onWarning).off("uncaughtException", onCrash)
    })
  )
})
