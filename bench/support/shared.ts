import { existsSync, readFileSync } from "node:fs"
import { fileURLToPath } from "node:url"

export const sharedPath = (path: string) => fileURLToPath(new URL(`../../../shared/${path}`, import.meta.url))

/** Says so when the folder with the tasks and the scorer is not beside the checkout. */
export const withoutShared = () => {
  const absent = !existsSync(sharedPath("tasks"))
  if (absent) console.log("Skipped: ../shared is absent.")
  return absent
}

/** `name` is a set of ../shared, or the path of a .jsonl file in the same form. */
export const sharedTasks = (name: string): Array<{ id: string; track: string; spec: string; correct: string }> =>
  readFileSync(name.endsWith(".jsonl") ? name : sharedPath(`tasks/${name}.jsonl`), "utf8")
    .split("\n")
    .flatMap((line) => (line === "" ? [] : JSON.parse(line)))
