// Files that the Green Agent's client gets over A2A, scored in its layout, against files from REST in the usual one.
import { execFile } from "node:child_process"
import { mkdtempSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { promisify } from "node:util"
import { runClient } from "../test/support/clients/index.ts"
import { pythonWith } from "../test/support/python.ts"
import { against } from "./support/load.ts"
import { withServer } from "./support/server.ts"
import { sharedPath, sharedTasks, withoutShared } from "./support/shared.ts"

/** The scorer's last line. */
const score = async (name: string, args: ReadonlyArray<string>) => {
  const command = [sharedPath("tools/score.py"), sharedPath(`tasks/${name}.jsonl`), ...args]
  const { stdout } = await promisify(execFile)(await pythonWith(), command)
  return stdout.trim().split("\n").at(-1)
}

/** `options` go to the scorer, such as `--every 4`. */
export const run = async (options: Array<string>) => {
  if (withoutShared()) return
  const folder = mkdtempSync(join(tmpdir(), "purple-"))
  const suitesFile = join(folder, "suites.jsonl")
  await withServer({ env: { PURPLE_STRATEGY: "offline" } }, async ({ url }) => {
    for (const name of ["humaneval-tdd", "humaneval-bdd"]) {
      const suites = await runClient("green_agent", url, sharedTasks(name))
      writeFileSync(suitesFile, suites.map((suite) => JSON.stringify(suite)).join("\n"))
      const green = await score(name, ["--suites", suitesFile, "--layout", "green", ...options])
      const rest = await score(name, ["--url", url, ...options])
      against(`${name}, offline, Green Agent`, green, `as over REST, ${rest}`, green === rest)
    }
  }).finally(() => rmSync(folder, { recursive: true }))
}
