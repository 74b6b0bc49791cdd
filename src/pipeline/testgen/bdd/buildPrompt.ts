import bodiesPrompt from "../../../../prompts/testgen/bdd-bodies.md"
import directPrompt from "../../../../prompts/testgen/bdd-direct.md"
import vocabularyPrompt from "../../../../prompts/testgen/bdd-vocabulary.md"
import type { Bindings, ProseDefinition, Use } from "../../../analysis/gherkin/bind/bindings.ts"
import type { Feature } from "../../../analysis/gherkin/read/feature.ts"
import { asData, fill } from "../../../analysis/prompt.ts"
import { excerpt, stringLiteral } from "../../../analysis/python/strings.ts"
import type { ChatRequest } from "../../../domain/chat.ts"

const EXAMPLES_SHOWN = 3
const ROWS_SHOWN = 3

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
  // The last row of a table is often the odd one.
  return hints.length > EXAMPLES_SHOWN ? [...hints.slice(0, EXAMPLES_SHOWN - 1), ...hints.slice(-1)] : hints
}

const stub = (definition: ProseDefinition): string =>
  [`def ${definition.name}(${definition.parameters.join(", ")}):`, ...hintsFor(definition), "..."].join("\n    ")

const request = (content: string): ChatRequest => ({ messages: [{ role: "user", content }], temperature: 0 })

export const directRequest = (feature: Feature, module: string): ChatRequest =>
  request(fill(directPrompt, { module, feature: asData("feature", feature.spec.trim()) }))

/** The request for the bodies of the prose steps, and the comments in it. */
export const bodiesRequest = (feature: Feature, bindings: Bindings, module: string) => ({
  hints: new Set(bindings.prose.flatMap(hintsFor)),
  request: request(
    fill(bodiesPrompt, {
      module,
      feature: asData("feature", feature.spec.trim()),
      stubs: asData("stubs", bindings.prose.map(stub).join("\n\n\n")),
      vocabulary: bindings.vocabulary.size > 0 ? `\n${vocabularyPrompt.trim()}` : ""
    })
  )
})
