import { Worker } from "node:worker_threads"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"

/** Each has its own parsers, so their number bounds the memory. */
const MAX_THREADS = 5
const SPARE_MILLIS = 15_000
const resourceLimits = { maxOldGenerationSizeMb: 256, maxYoungGenerationSizeMb: 48 }

const start = (script: string): Worker => {
  // The log holds only JSON, so whatever a library prints in the thread is dropped.
  const worker = new Worker(script, { resourceLimits, env: {}, execArgv: [], stdout: true, stderr: true })
  for (const printed of [worker.stdout, worker.stderr]) printed.resume()
  // An unheard `error` event ends the process.
  return worker.on("error", () => {})
}

/**
 * Lends out threads that run `script`. A use that does not succeed ends its thread, even in the middle of a parser. One
 * spare is kept for a short while, since starting takes longer than most work.
 */
export const makeThreads = Effect.fnUntraced(function* (script: string) {
  const slots = yield* Effect.makeSemaphore(MAX_THREADS)
  let spare: { readonly worker: Worker; readonly expiry: NodeJS.Timeout } | undefined
  const takeSpare = (): Worker | undefined => {
    const taken = spare
    spare = undefined
    clearTimeout(taken?.expiry)
    return taken?.worker
  }
  const endSpare = () => void takeSpare()?.terminate()
  const keep = (worker: Worker) => {
    endSpare()
    spare = { worker, expiry: setTimeout(endSpare, SPARE_MILLIS) }
  }
  yield* Effect.addFinalizer(() => Effect.sync(endSpare))

  return <A, E, R>(use: (worker: Worker) => Effect.Effect<A, E, R>): Effect.Effect<A, E, R> =>
    Effect.acquireUseRelease(
      Effect.sync(() => takeSpare() ?? start(script)),
      use,
      (worker, exit) => Effect.sync(() => (Exit.isSuccess(exit) ? keep(worker) : void worker.terminate()))
    ).pipe(slots.withPermits(1))
})
