import { appendFileSync, existsSync, readFileSync } from "node:fs"

/** Keeps each result in a JSON Lines file as it comes, so that a long run on a real model can be stopped and resumed. */
export const openJournal = (file: string | undefined) => {
  const lines = file !== undefined && existsSync(file) ? readFileSync(file, "utf8").split("\n") : []
  const known = new Map(lines.filter(Boolean).map((line) => JSON.parse(line) as [string, unknown]))
  return async <A>(key: string, measure: () => Promise<A>): Promise<A> => {
    if (known.has(key)) return known.get(key) as A
    const result = await measure()
    if (file !== undefined) appendFileSync(file, `${JSON.stringify([key, result])}\n`)
    return result
  }
}
