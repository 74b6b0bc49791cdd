import { spawn } from "node:child_process"
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { pathToFileURL } from "node:url"

export interface Measured {
  readonly code: number | null
  readonly output: string
  readonly seconds: number
  readonly cpuSeconds: number
  /** The peak of resident memory. */
  readonly megabytes: number
}

// On Linux, `maxRSS` starts at the size of the process that started this one.
const REPORT_USAGE = `import { readFileSync, writeFileSync } from "node:fs"
import { isMainThread } from "node:worker_threads"
if (isMainThread) process.on("exit", () => {
  const usage = process.resourceUsage()
  if (process.platform === "linux") usage.maxRSS = parseInt(readFileSync("/proc/self/status", "utf8").split("VmHWM:")[1])
  writeFileSync("usage.json", JSON.stringify(usage))
})`

const LONGEST_MILLIS = 300_000

/** Runs `use` in a new folder, which is removed afterwards. */
export const inFolder = async <A>(use: (folder: string) => Promise<A>): Promise<A> => {
  const folder = mkdtempSync(join(tmpdir(), "purple-bench-"))
  writeFileSync(join(folder, "usage.mjs"), REPORT_USAGE)
  try {
    return await use(folder)
  } finally {
    rmSync(folder, { recursive: true, force: true })
  }
}

/** Runs a Node program to its end in a folder from `inFolder`, which is also its home. */
export const measure = async (folder: string, args: ReadonlyArray<string>, env = {}): Promise<Measured> => {
  const usagePath = join(folder, "usage.json")
  writeFileSync(usagePath, "{}")
  const start = performance.now()
  const child = spawn(process.execPath, ["--import", pathToFileURL(join(folder, "usage.mjs")).href, ...args], {
    cwd: folder,
    env: { PATH: process.env.PATH, HOME: folder, USERPROFILE: folder, ...env },
    stdio: ["ignore", "pipe", "pipe"],
    timeout: LONGEST_MILLIS
  })
  let output = ""
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding("utf8").on("data", (text) => (output += text))
  const code = await new Promise<number | null>((resolve) => child.once("close", resolve))
  const seconds = (performance.now() - start) / 1000
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(readFileSync(usagePath, "utf8"))
  return { code, output, seconds, cpuSeconds: (userCPUTime + systemCPUTime) / 1e6, megabytes: (maxRSS * 1024) / 1e6 }
}

export const summaryOf = ({ seconds, cpuSeconds, megabytes }: Measured) =>
  `${seconds.toFixed(2)} s, ${cpuSeconds.toFixed(2)} s of CPU, ${megabytes.toFixed(0)} MB`
