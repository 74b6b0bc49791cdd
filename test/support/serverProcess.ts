import { spawn } from "node:child_process"
import { mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { createInterface } from "node:readline"
import { fileURLToPath } from "node:url"

export const PURPLE = fileURLToPath(new URL("../../dist/purple.js", import.meta.url))

export interface ProcessOptions {
  readonly args?: ReadonlyArray<string>
  /** Its whole environment, but for a free port, no rate limit and an endpoint on loopback. */
  readonly env?: Readonly<Record<string, string>>
  readonly nodeArgs?: ReadonlyArray<string>
}

/** Runs the built `purple serve` in an empty folder, and waits until it listens. Call `stop` when done. */
export const spawnServer = async ({ args = [], env = {}, nodeArgs = [] }: ProcessOptions = {}) => {
  const cwd = mkdtempSync(join(tmpdir(), "purple-serve-"))
  const child = spawn(process.execPath, [...nodeArgs, PURPLE, "serve", ...args], {
    cwd,
    env: { PORT: "0", PURPLE_RATE_LIMIT: "0", OPENAI_BASE_URL: "http://127.0.0.1:1", ...env },
    stdio: ["ignore", "pipe", "pipe"]
  })
  const killOnExit = () => child.kill("SIGKILL")
  process.once("exit", killOnExit)
  const exited = new Promise<number | null>((resolve) => child.once("close", resolve)).finally(() => {
    process.off("exit", killOnExit)
    rmSync(cwd, { recursive: true, force: true })
  })

  const lines: Array<string> = []
  const url = await new Promise<string>((resolve, reject) => {
    for (const input of [child.stdout, child.stderr]) {
      createInterface({ input }).on("line", (line) => {
        lines.push(line)
        if (line.includes('"server started"')) resolve(JSON.parse(line).url)
      })
    }
    void exited.then((code) => reject(new Error(`purple serve ended with ${code}:\n${lines.join("\n")}`)))
  })

  return {
    url,
    pid: child.pid!,
    /** Everything that it has printed. */
    lines,
    /** A sample's value from /metrics, such as `process_resident_memory_bytes`. */
    metric: async (name: string) => {
      const samples = (await (await fetch(`${url}/metrics`)).text()).split("\n")
      return Number(samples.find((line) => line.startsWith(`${name} `))?.slice(name.length))
    },
    /** Gives its exit code. */
    stop: (signal: NodeJS.Signals = "SIGTERM") => {
      child.kill(signal)
      return exited
    }
  }
}

export type ServerProcess = Awaited<ReturnType<typeof spawnServer>>
