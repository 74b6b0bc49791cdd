import * as path from "node:path"
import * as Effect from "effect/Effect"
import ignore from "ignore"
import { exists, textOf, upFrom, withSlashes } from "./files.ts"

/** What Git ignores, as known in one folder. */
export interface Ignored {
  readonly has: (file: string, isFolder: boolean) => boolean
  /** The same, with the `.gitignore` of a folder further down. */
  readonly within: (folder: string) => Effect.Effect<Ignored>
}

/** A rule of the `.gitignore` in `folder`, written as the repository's top one would say it. */
const fromTop = (rule: string, folder: string): string => {
  if (folder === "" || rule.trim() === "" || rule.startsWith("#")) return rule
  const [negation, pattern] = rule.startsWith("!") ? ["!", rule.slice(1)] : ["", rule]
  const anchored = pattern.trimEnd().slice(0, -1).includes("/")
  return `${negation}/${folder.replace(/[*?[\]\\]/g, "\\$&")}/${anchored ? pattern.replace(/^\//, "") : `**/${pattern}`}`
}

// One list of rules, so that a deeper file can take back what a higher one ignores.
const ignoring = (top: string, rules: ReadonlyArray<string>): Ignored => {
  const matcher = ignore({ ignorecase: false, allowRelativePaths: true }).add(rules)
  const relative = (file: string) => withSlashes(path.relative(top, file))
  const ignored: Ignored = {
    has: (file, isFolder) => relative(file) !== "" && matcher.ignores(relative(file) + (isFolder ? "/" : "")),
    within: (folder) =>
      Effect.map(textOf(path.join(folder, ".gitignore")), (text) =>
        text === ""
          ? ignored
          : ignoring(top, [...rules, ...text.split(/\r?\n/).map((rule) => fromTop(rule, relative(folder)))])
      )
  }
  return ignored
}

/**
 * The rules that reach `folder` from above: up to its repository's top or, outside one, to the working folder. A
 * folder that they ignore whole was asked for by name, so they are then set aside.
 */
export const ignoredAbove = Effect.fn("generate.ignoredAbove")(function* (folder: string) {
  const above = upFrom(folder)
  const repository = yield* Effect.findFirst(above, (candidate) => exists(path.join(candidate, ".git")))
  const top = repository._tag === "Some" ? repository.value : above.includes(process.cwd()) ? process.cwd() : folder
  let ignored = ignoring(top, (yield* textOf(path.join(top, ".git", "info", "exclude"))).split(/\r?\n/))
  for (const parent of above.slice(1, above.indexOf(top) + 1).reverse()) ignored = yield* ignored.within(parent)
  return ignored.has(folder, true) ? ignoring(folder, []) : ignored
})
