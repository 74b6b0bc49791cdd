import { execFile } from "node:child_process"
import { fileURLToPath } from "node:url"
import { promisify } from "node:util"
import { pythonWith } from "../python.ts"

const SDK_OF = { sdk_0_3: "a2a-sdk==0.3.24", green_agent: "a2a-sdk==0.3.24", sdk_1: "a2a-sdk==1.4.1" }

/** Runs one of this folder's Python clients against `url`, on its own release of the SDK. JSON goes in and comes out. */
export const runClient = async (name: keyof typeof SDK_OF, url: string, input: unknown) => {
  const script = fileURLToPath(new URL(`${name}.py`, import.meta.url))
  const run = promisify(execFile)(await pythonWith([SDK_OF[name]]), [script, url], {
    maxBuffer: 1 << 28,
    timeout: 600_000
  })
  run.child.stdin?.end(JSON.stringify(input))
  return JSON.parse((await run).stdout)
}
