import { PerformanceObserver } from "node:perf_hooks"
import { getHeapSpaceStatistics, setFlagsFromString } from "node:v8"

/** Both halves together. With much less, collections are so frequent that they slow requests down. */
const YOUNG_BYTES = 15 * 2 ** 20

const youngBytes = () => getHeapSpaceStatistics().find(({ space_name }) => space_name === "new_space")?.space_size ?? 0

/**
 * V8 sizes its heap by the machine's memory, and a busy server would fill it with garbage. Its size limits can be set
 * only on Node's command line, which is not ours, so this slows its growth instead.
 */
export const keepHeapSmall = (): void => {
  setFlagsFromString("--heap-growing-percent=40")
  // For threads, whose young generation could otherwise be held at its smallest by the flag below.
  setFlagsFromString("--min-semi-space-size=8")
  let factor = 2
  new PerformanceObserver(() => {
    const wanted = youngBytes() < YOUNG_BYTES ? 2 : 1
    if (wanted !== factor) setFlagsFromString(`--semi-space-growth-factor=${(factor = wanted)}`)
  }).observe({ type: "gc" })
}
