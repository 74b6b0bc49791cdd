import { isPythonName } from "../../../domain/testgen.ts"

const INTRODUCERS = /(?:\b(?:class|def|function|raises?) [`"']?|\bsolution\.|`)$/

/** The names that a feature's text presents as code: `total(`, `class Cart`, `raises Refused`, `solution.RATE`. */
export const declaredNames = (spec: string): ReadonlySet<string> => {
  const names = new Set<string>()
  for (const { 0: name, index } of spec.matchAll(/[\p{L}\p{N}_]+/gu)) {
    const before = spec.slice(Math.max(0, index - 12), index)
    const isMember =
      before.endsWith(".") && !before.endsWith("solution.") && /^\p{Lu}/u.test(/\w*\.$/.exec(before)?.[0] ?? "")
    const presented = spec[index + name.length] === "(" || INTRODUCERS.test(before)
    if (presented && !isMember && isPythonName(name)) names.add(name)
  }
  return names
}
