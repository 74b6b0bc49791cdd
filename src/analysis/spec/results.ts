// What a spec says about the form of a result, which decides how an example's value is compared with it.
import { field, type Node, walkScope } from "../python/syntax.ts"

export interface ResultForm {
  /** It is an iterator, which an example shows as its items. */
  readonly lazy: boolean
  readonly unordered: boolean
  /** The spec says how it is rounded, so an example's last digit is exact. */
  readonly rounded: boolean
}

const LAZY_TYPE = /^(\w+\.)*(Itera(tor|ble)|Generator)\b/
const LAZY_WORDS =
  /^\s{0,80}((lazily )?yields?|a generator|generator)\b|\breturns?:?\s{1,40}an? (lazy )?(generator|iterator)\b/i
const UNORDERED_WORDS =
  /\b(returns?|result|output|answer)\b[^.]{0,80}\b(any|arbitrary|no particular) order\b|\b(result|output)'?s? order (does not|doesn't) matter|\border of the (results?|output) (does not matter|doesn't matter|is (unspecified|arbitrary))/i

export const resultForm = (definition: Node, description: string): ResultForm => {
  const returns = field(definition, "return_type")?.text
  const yields = walkScope(definition).some(({ type }) => type === "yield")
  return {
    lazy: yields || (returns === undefined ? LAZY_WORDS.test(description) : LAZY_TYPE.test(returns)),
    unordered: UNORDERED_WORDS.test(description),
    rounded: /\b(round\w*|decimals?|precision|truncat\w+)\b/i.test(description)
  }
}
