import * as Either from "effect/Either"
import bodiesPrompt from "../../../../prompts/testgen/bdd-bodies.md"
import directPrompt from "../../../../prompts/testgen/bdd-direct.md"
import exampleBodies from "../../../../prompts/testgen/bdd-example-bodies.md"
import exampleFeature from "../../../../prompts/testgen/bdd-example-feature.md"
import exampleFile from "../../../../prompts/testgen/bdd-example-file.md"
import taskPrompt from "../../../../prompts/testgen/bdd-task.md"
import usePrompt from "../../../../prompts/testgen/bdd-use.md"
import vocabularyPrompt from "../../../../prompts/testgen/bdd-vocabulary.md"
import { deriveBindings, wordingOf } from "../../../analysis/gherkin/bind/bindings.ts"
import type { Bindings, ProseDefinition, Use } from "../../../analysis/gherkin/bind/bindings.ts"
import { readFeature } from "../../../analysis/gherkin/read/feature.ts"
import type { Feature } from "../../../analysis/gherkin/read/feature.ts"
import { namesOf } from "../../../analysis/gherkin/read/names.ts"
import { asData, fill } from "../../../analysis/prompt.ts"
import { excerpt, stringLiteral } from "../../../analysis/python/strings.ts"
import type { ChatRequest } from "../../../domain/chat.ts"

const ROWS_SHOWN = 3
const NAMES_TRIED = 20

const shown = (text: string): string => stringLiteral(text.length > 120 ? `${text.slice(0, 120)}...` : text)

/** A step and the arguments that it will bring, so that the model need not guess their types. */
const hintFor = ({ step, values }: Use, { fields }: ProseDefinition): string => {
  const rows = step.table?.slice(0, ROWS_SHOWN).map((row) => `[${row.slice(0, 12).map(shown).join(", ")}]`)
  const received = [
    ...fields.map(({ name, type }) => `${name}=${type === "" ? shown(values[name] ?? "") : values[name]}`),
    ...(rows === undefined
      ? []
      : [`datatable=[${rows.join(", ")}${rows.length < (step.table?.length ?? 0) ? ", ..." : ""}]`]),
    ...(step.docstring === undefined ? [] : [`docstring=${shown(step.docstring)}`])
  ]
  const keyword = step.type.replace(/^./, (letter) => letter.toUpperCase())
  return `# ${keyword} ${excerpt(step.text, 200)}${received.length > 0 ? `  ->  ${received.join(", ")}` : ""}`
}

const hintsFor = (definition: ProseDefinition): ReadonlyArray<string> => {
  const hints = [...new Set(definition.uses.map((use) => hintFor(use, definition)))]
  // The shortest and the longest are the likeliest to be odd, as an empty cell is.
  const byLength = hints.toSorted((one, other) => one.length - other.length)
  return hints.filter((hint, index) => index === 0 || hint === byLength[0] || hint === byLength.at(-1))
}

const stub = (definition: ProseDefinition): string =>
  [`def ${definition.name}(${definition.parameters.join(", ")}):`, ...hintsFor(definition), "..."].join("\n    ")

/** Set-up first, so that the object which later steps use is made before the model writes them. */
const inOrder = (definitions: ReadonlyArray<ProseDefinition>): ReadonlyArray<ProseDefinition> =>
  (["given", "when", "then"] as const).flatMap((type) => definitions.filter(({ uses }) => uses[0]?.step.type === type))

/** `Cart()` or `Cart(limit: int)`, and neither a value such as `Decimal("1")` nor an exception's class. */
const isConstructor = (name: string, spec: string): boolean =>
  /^\p{Lu}/u.test(name) &&
  spec
    .split(`${name}(`)
    .slice(1)
    .some((rest) => !/^(?:["'\d]|\w{0,40}(?:Exception|Error)\))/.test(rest))

/** Small models do the module's work themselves, unless the last thing that they read says what to call. */
const useOf = ({ spec }: Feature): string => {
  const name = [...namesOf(spec).declared].slice(0, NAMES_TRIED).find((candidate) => isConstructor(candidate, spec))
  return name === undefined ? "" : ` ${fill(usePrompt, { name })}`
}

const task = (feature: Feature, module: string, bindings?: Bindings): string =>
  fill(taskPrompt, {
    module,
    use: useOf(feature),
    feature: asData("feature", feature.spec.trim()),
    stubs: bindings === undefined ? "" : `${asData("stubs", inOrder(bindings.prose).map(stub).join("\n\n"))}\n\n`,
    vocabulary: bindings?.vocabulary.size ? `${vocabularyPrompt.trim()}\n\n` : ""
  })

/** The example goes through the same steps as a user's feature, so the two tasks always look alike. */
const example = () => {
  const feature = Either.getOrThrow(readFeature(exampleFeature.replace(/^```.*\n/gm, "")))
  const bindings = Either.getOrThrow(Either.flatMap(wordingOf(feature), (wording) => deriveBindings(feature, wording)))
  return { feature, bindings }
}

// Small models imitate a worked example, and ignore rules.
const request = (rules: string, exampleTask: string, exampleReply: string, content: string): ChatRequest => ({
  messages: [
    { role: "system", content: rules.trim() },
    { role: "user", content: exampleTask },
    { role: "assistant", content: exampleReply.trim() },
    { role: "user", content }
  ],
  temperature: 0
})

export const directRequest = (feature: Feature, module: string): ChatRequest =>
  request(directPrompt, task(example().feature, "library"), exampleFile, task(feature, module))

/** The request for the bodies of the prose steps, and the comments in it. */
export const bodiesRequest = (feature: Feature, bindings: Bindings, module: string) => {
  const shown = example()
  return {
    hints: new Set(bindings.prose.flatMap(hintsFor)),
    request: request(
      bodiesPrompt,
      task(shown.feature, "library", shown.bindings),
      exampleBodies,
      task(feature, module, bindings)
    )
  }
}
