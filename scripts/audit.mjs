// Fails on a high or critical advisory against what users install. A registry that offers no audits is not a failure.
import { spawnSync } from "node:child_process"

const command = "npm audit --omit=dev --audit-level=high --loglevel=warn"
const npm = spawnSync(command, { shell: true, encoding: "utf8" })
if (npm.stderr.includes("audit endpoint returned an error")) {
  console.log("Skipped: the registry does not answer audit requests, so the dependencies were not audited.")
} else {
  process.stdout.write(npm.stdout)
  process.stderr.write(npm.stderr)
  process.exitCode = npm.status ?? 1
}
