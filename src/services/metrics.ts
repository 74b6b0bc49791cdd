import * as Effect from "effect/Effect"
import type { Usage } from "../domain/chat.ts"

const BUCKET_SECONDS = [0.01, 0.05, 0.25, 1, 2.5, 5, 10, 20, 30, 60, Infinity]

const family = (name: string, type: string, help: string, samples: Iterable<readonly [string, number]>): string =>
  [
    `# HELP ${name} ${help}`,
    `# TYPE ${name} ${type}`,
    ...Array.from(samples, ([suffix, value]) => `${name}${suffix} ${value}`)
  ].join("\n")

/** Label values come from the code's own fixed sets, never from a request, so they need no escaping and cannot grow. */
const makeCounter = () => {
  const totals = new Map<string, number>()
  const add = (labels: Readonly<Record<string, string | number>>, amount = 1) =>
    Effect.sync(() => {
      const key = `{${Object.entries(labels)
        .map(([name, value]) => `${name}="${value}"`)
        .join(",")}}`
      totals.set(key, (totals.get(key) ?? 0) + amount)
    })
  return { totals, add }
}

/** One server's counts, in Prometheus's text format. */
export class Metrics extends Effect.Service<Metrics>()("Metrics", {
  effect: Effect.gen(function* () {
    const requests = makeCounter()
    const errors = makeCounter()
    const tokens = makeCounter()
    const time = { sum: 0, count: 0, buckets: BUCKET_SECONDS.map((limit) => ({ limit, count: 0 })) }

    const countTokens = (usage: Usage) =>
      Effect.zipRight(
        tokens.add({ direction: "input" }, usage.promptTokens),
        tokens.add({ direction: "output" }, usage.completionTokens)
      )
    yield* countTokens({ promptTokens: 0, completionTokens: 0 })
    yield* errors.add({ code: "internal" }, 0)

    const render = (load: { readonly running: number; readonly queued: number }): string => {
      const cpu = process.cpuUsage()
      const families = [
        family("purple_requests_total", "counter", "HTTP requests answered.", requests.totals),
        family("purple_errors_total", "counter", "Failures given to callers, on any door.", errors.totals),
        family("purple_tokens_total", "counter", "Model tokens used.", tokens.totals),
        family("purple_generation_seconds", "histogram", "Time from leaving the queue to the end of the work.", [
          ...time.buckets.map(
            ({ limit, count }) => [`_bucket{le="${limit === Infinity ? "+Inf" : limit}"}`, count] as const
          ),
          ["_sum", time.sum],
          ["_count", time.count]
        ]),
        family("purple_queue_depth", "gauge", "Requests waiting for their turn.", [["", load.queued]]),
        family("purple_requests_running", "gauge", "Requests being worked on.", [["", load.running]]),
        family("process_cpu_seconds_total", "counter", "CPU time used.", [["", (cpu.user + cpu.system) / 1e6]]),
        family("process_resident_memory_bytes", "gauge", "Resident memory.", [["", process.memoryUsage.rss()]])
      ]
      return `${families.join("\n")}\n`
    }

    return {
      render,
      countTokens,
      countRequest: (route: string, status: number) => requests.add({ route, status }),
      countError: (code: string) => errors.add({ code }),
      observeGeneration: (seconds: number) =>
        Effect.sync(() => {
          time.sum += seconds
          time.count += 1
          for (const bucket of time.buckets) if (seconds <= bucket.limit) bucket.count += 1
        })
    }
  })
}) {}
