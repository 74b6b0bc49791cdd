// What witnesses cost, on the replay model: tokens, a request's time, and the time that pytest takes on the file.
import { setTimeout as sleep } from "node:timers/promises"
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

  const timed = async (name: string, url: string, count: number, clients: number) => {
    const answers = await request(url, "witnessed", count, clients)
    const times = answers.map(({ millis }) => millis).toSorted((a, b) => b - a)
    const late = times.filter((millis) => millis > 2300).length
    const figure = `slowest ${times.slice(0, 2).map(seconds).join(", then ")}; ${late} of ${count} late`
    against(`Replies after 2 s, ${name}`, figure, "2.3 s", late === 0 && answers.every(({ tests }) => tests !== null))
  }
  await withReplayServer(2, (url) => timed("a request sent as soon as the server listens", url, 1, 1))
  await withReplayServer(2, async (url) => {
    await sleep(1000)
    await timed("the first five at once, a second after start", url, 5, 5)
    await timed("one at a time", url, 5, 1)
    await timed("every task, five at once", url, tasks.length, 5)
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
