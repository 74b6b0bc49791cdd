// What witnesses cost, on the replay model: tokens, a request's time, and the time that pytest takes on the file.
import { runPytest } from "../test/support/python.ts"
import { against, inParallel, percentile } from "./support/load.ts"
import { requestSuite, withReplayModel } from "./support/score.ts"
import { withServer } from "./support/server.ts"
import { sharedTasks, withoutShared } from "./support/shared.ts"

const withReplayServer = <A>(delay: number, use: (url: string) => Promise<A>) =>
  withReplayModel(delay, (env) => withServer({ env }, ({ url }) => use(url)))

const seconds = (millis: number) => `${(millis / 1000).toFixed(2)} s`

export const run = async () => {
  if (withoutShared()) return
  const tasks = sharedTasks("humaneval-tdd")
  const request = (url: string, strategy: string, count: number, clients: number) =>
    inParallel(count, clients, (index) => requestSuite(url, tasks[index], strategy))

  await withReplayServer(2, async (url) => {
    const [first] = await request(url, "witnessed", 1, 1)
    against("A new server's first request, replies after 2 s", seconds(first.millis), "2.3 s", first.millis <= 2300)
    for (const clients of [1, 5]) {
      // These tasks' replies are usable. One that is not is asked for again, which takes a second round.
      const answers = await request(url, "witnessed", 3 * clients, clients)
      const slowest = Math.max(...answers.map(({ millis }) => millis))
      const met = slowest <= 2300 && answers.every(({ tests }) => tests !== null)
      against(`Slowest of ${answers.length} later requests, ${clients} at once`, seconds(slowest), "2.3 s", met)
    }
  })

  const [direct, witnessed] = await withReplayServer(0, async (url) => [
    await request(url, "direct", tasks.length, 1),
    await request(url, "witnessed", tasks.length, 1)
  ])
  const tokens = (answers: typeof direct) =>
    percentile(
      answers.map((answer) => answer.tokens),
      0.5
    )
  console.log(
    `Median tokens a request, at four characters each: direct ${tokens(direct)}, witnessed ${tokens(witnessed)}`
  )

  const runs = await inParallel(tasks.length, 1, async (index) => {
    const start = performance.now()
    await runPytest({ "test_it.py": witnessed[index].tests ?? "", "solution.py": tasks[index].correct })
    return performance.now() - start
  })
  const p95 = percentile(runs, 0.95)
  against("pytest on a witnessed file, start to exit, p95", seconds(p95), "2 s", p95 < 2000)
}
