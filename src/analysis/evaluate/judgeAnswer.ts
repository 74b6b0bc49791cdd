import * as Either from "effect/Either"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { parseJson } from "./json.ts"

/** Each outermost `{...}` in a text, found in one pass. */
const objectsIn = (text: string): Array<string> => {
  const found: Array<string> = []
  let [depth, start, inString] = [0, 0, false]
  for (let at = 0; at < text.length; at++) {
    const character = text[at]
    if (inString) {
      if (character === "\\") at++
      else inString = character !== '"'
    } else if (character === '"') inString = depth > 0
    else if (character === "{" && depth++ === 0) start = at
    else if (character === "}" && depth > 0 && --depth === 0) found.push(text.slice(start, at + 1))
  }
  return found
}

/**
 * Reads the one object that a judge answered with, or says why there is none. Where the judge also wrote prose, an
 * object that stands in `material` is the judge quoting the reply under test, and is not believed.
 */
export const readAnswer = <A, I>(
  schema: Schema.Schema<A, I>,
  answer: string,
  material: string
): Either.Either<A, string> => {
  const text = (answer.split("</think>").at(-1) ?? "").trim()
  const objects = [...new Set(objectsIn(text))].filter((object) => object === text || !material.includes(object))
  const [first, second] = objects.flatMap((object) =>
    Option.toArray(Schema.decodeUnknownOption(schema)(parseJson(object)))
  )
  if (second !== undefined) return Either.left("it holds several verdicts")
  if (first !== undefined) return Either.right(first)
  return Either.left(objects.length === 0 ? "it holds no JSON object" : "a field is missing or out of range")
}

/** The mean of the precision at each useful chunk's rank. */
export const averagePrecision = (useful: ReadonlyArray<boolean>): number => {
  const ranks = useful.flatMap((isUseful, index) => (isUseful ? [index + 1] : []))
  return ranks.reduce((sum, rank, before) => sum + (before + 1) / rank, 0) / (ranks.length || 1)
}
