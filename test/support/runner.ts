import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs"
import { type RequestListener, createServer } from "node:http"
import type { AddressInfo } from "node:net"
import { tmpdir } from "node:os"
import { dirname, join } from "node:path"
import * as Clock from "effect/Clock"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import { onTestFinished } from "vitest"
import { stringify } from "yaml"
import { testCommand } from "../../src/cli/evaluate/command.ts"
import { execute } from "../../src/cli/runtime.ts"
import { LogSink } from "../../src/services/logging.ts"
import { type ModelScript, testModel } from "./model.ts"

type Files = Record<string, string | Uint8Array | object>

export const writeFiles = (folder: string, files: Files) => {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true })
    const serialise = name.endsWith(".json") ? JSON.stringify : stringify
    const isRaw = typeof content === "string" || content instanceof Uint8Array
    writeFileSync(join(folder, name), isRaw ? content : serialise(content))
  }
}

/** A folder that holds `files` until the test ends. An object is written as JSON or YAML, by the file's name. */
export const project = (files: Files = {}) => {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "purple-agent-")))
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }))
  writeFiles(folder, files)
  return folder
}

/** An HTTP server on loopback until the test ends. */
export const testSite = async (listener?: RequestListener) => {
  const server = createServer(listener)
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve))
  onTestFinished(() => server.close().closeAllConnections())
  return { server, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` }
}

export const NOWHERE = "http://127.0.0.1:1"
const LONGEST_BACKOFF_MILLIS = 4000

export interface RunOptions {
  readonly env?: Record<string, string>
  readonly terminal?: boolean
  /** Skips each wait between attempts, and lists it in `waits`. A file's timeout of up to 4 s would pass at once too. */
  readonly hurry?: boolean
  /** Does what Ctrl-C does. */
  readonly signal?: AbortSignal
}

/** Runs `holodeck test` in this process, with `home` inside `cwd` as the user's folder. */
export const holodeck = async (cwd: string, args: Array<string> = [], options: RunOptions = {}) => {
  const seen = { stdout: "", stderr: "", waits: new Array<number>() }
  const stream = (name: "stdout" | "stderr") => ({
    isTTY: options.terminal ?? false,
    write: (text: string) => (seen[name] += text)
  })
  const command = testCommand({
    args,
    cwd,
    home: join(cwd, "home"),
    environment: { PATH: process.env.PATH, OPENAI_BASE_URL: NOWHERE, ANTHROPIC_BASE_URL: NOWHERE, ...options.env },
    stdout: stream("stdout"),
    stderr: stream("stderr"),
    documentWorker: new URL("../../dist/documents.worker.js", import.meta.url)
  })
  const real = Clock.make()
  const hurried: Clock.Clock = Object.assign(Object.create(real), {
    sleep: (duration: Duration.Duration) =>
      Duration.toMillis(duration) > LONGEST_BACKOFF_MILLIS
        ? real.sleep(duration)
        : Effect.sync(() => void seen.waits.push(Math.round(Duration.toMillis(duration) / 1000)))
  })
  const exit = await Effect.runPromiseExit(
    execute("holodeck", command, args).pipe(
      Effect.provideService(LogSink, (line) => void (seen.stderr += `${line}\n`)),
      Effect.withClock(options.hurry ? hurried : real)
    ),
    { signal: options.signal }
  )
  const path = join(cwd, "report.json")
  const report = existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : undefined
  return { ...seen, code: Exit.isSuccess(exit) ? exit.value : "interrupted", report, result: report?.results[0] }
}

export const AGENT = {
  name: "Shop Agent",
  model: { provider: "openai", name: "gpt-4o-mini" },
  instructions: { inline: "Be brief." },
  test_cases: [{ input: "Hello" }]
}

/** Counts a few words, so that texts on one subject lie close together. */
export const embedByTopic = (text: string) => [
  0.01,
  ...[/warrant|guarant/gi, /pay|card|cash/gi, /stor|keep/gi].map((topic) => text.match(topic)?.length ?? 0)
]

interface Scenario extends RunOptions {
  readonly files?: Files
  readonly args?: Array<string>
  /** Used unless `args` has --format. */
  readonly output?: string
}

/** Runs `AGENT`, changed by `fields`, against a scripted model. `again` runs the same folder once more. */
export const runAgent = async (fields: object, script: ModelScript = "Hi", scenario: Scenario = {}) => {
  const embedded: Array<string> = []
  const model = await testModel(script, { embed: (text) => (embedded.push(text), embedByTopic(text)) })
  const folder = project({ "agent.yaml": { ...AGENT, ...fields }, ...scenario.files })
  const env = { ...model.env, MODEL_URL: model.url, ...scenario.env }
  const again = (...args: Array<string>) =>
    holodeck(folder, args.includes("--format") ? args : ["--output", scenario.output ?? "report.json", ...args], {
      ...scenario,
      env
    })
  return { ...(await again(...(scenario.args ?? []))), calls: model.calls, embedded, folder, again }
}

/** A script that makes these tool calls together, and then says "Done". */
export const calling = (...calls: Array<[name: string, args: unknown]>) => [
  { toolCalls: calls.map(([name, args]) => ({ name, arguments: args })) },
  "Done"
]

export const isRunning = (pid: number) => {
  try {
    process.kill(pid, 0)
    // An orphan that has ended stays listed where nothing reaps it, as in some containers.
    return process.platform !== "linux" || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"))
  } catch {
    return false
  }
}
