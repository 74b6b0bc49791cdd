// What a typed example says will happen, and the assertion that checks it.
import { assertion, isLiteral, type Kind, kindOf } from "../python/literals.ts"
import { variablesIn } from "../python/names.ts"
import { BUILTINS, STDLIB_MODULES, USUAL_HOMES } from "../python/stdlib.ts"
import { slug } from "../python/strings.ts"
import { findAll, type Node, parts, type PythonTools, walk } from "../python/syntax.ts"
import type { Spec } from "../spec/Spec.ts"
import { accepts, type Callable, type Callables, calledBy } from "./callables.ts"
import type { Reading } from "./Example.ts"
import { after, matchAt, MAX_VALUE_LENGTH, parseValue, valueEnd } from "./values.ts"

export interface Context {
  readonly python: PythonTools
  readonly spec: Spec
  readonly callables: Callables
}

export type Outcome =
  | { readonly value: Node; readonly decimals?: number; readonly end: number }
  | { readonly truth: boolean; readonly end: number }
  | { readonly raises: string; readonly end: number }

const OPENING = /[ \t]*(\n[ \t]*)?(`{1,2}|\*\*)?/y
const NEXT_EQUALITY = /[ \t]*\n?[ \t]*==?(?![=>])[ \t]*/y
const MAX_LINKS = 8
const RUNS_ON = /\.\.\.|…/y
const ANOTHER_MEMBER = /, (?=[-\d"'([{]|(True|False|None)\b)/y
// After these, the value is surely over. After "if", "or" or a unit, the sentence may mean something else.
const CLOSING =
  /(`{1,2}|\*\*)?([ \t]*($|#|\/\/|;|[.!](\s|$)|,[ \t]*($|(?!or\b|if\b|unless\b|when\b)[A-Za-z`"'])|\)[.,]?[ \t]*$)|[ \t]+(\(|[-–—]+ [A-Za-z]|(because|since|as|while|whereas|but)\b|and [`\w.]+\())/my
const EXCEPTION = /(?:an? )?`{0,2}((?:\w+\.)*[A-Z]\w+)/y

export const isKnownName = ({ spec }: Context, name: string): boolean =>
  spec.definitions.has(name) ||
  spec.imports.has(name) ||
  USUAL_HOMES.has(name) ||
  STDLIB_MODULES.has(name) ||
  BUILTINS.has(name)

/** The names in an expression that mean nothing in a test. A builtin or a module counts only where it is used as one. */
export const unknownNames = (context: Context, node: Node): Array<string> => {
  const local = new Set(
    findAll(node, "lambda_parameters", "for_in_clause")
      .flatMap((binder) => variablesIn(binder.type === "for_in_clause" ? (parts(binder)[0] ?? binder) : binder))
      .map(({ text }) => text)
  )
  return variablesIn(node)
    .filter(({ text, field, parent }) => {
      if (local.has(text) || context.spec.definitions.has(text) || context.callables.byName.has(text)) return false
      const used = field === "function" || field === "object" || parent?.type === "keyword_argument"
      return !(used && isKnownName(context, text)) || /^(eval|exec|open|compile|input|os|sys|subprocess)$/.test(text)
    })
    .map(({ text }) => text)
}

/** The outcome that starts at `from`, just past a connector such as `=>`. Undefined when it cannot be read. */
export const readOutcome = (context: Context, text: string, from: number, connector: string): Outcome | undefined => {
  let start = after(OPENING, text, from) ?? from
  const verb = after(/(raises?|throws?) /iy, text, start)
  const exception = matchAt(EXCEPTION, text, verb ?? start)
  const name = exception?.[1] ?? ""
  if (
    exception !== null &&
    (verb !== undefined || /raise|throw/i.test(connector) || /.(Error|Exception)$/.test(name))
  ) {
    return { raises: name, end: (verb ?? start) + exception[0].length }
  }

  // In `19 - 5 - 6 = 8` the working is shown, and the last value is the result.
  let end = valueEnd(text, start)
  for (let links = 0, next; end !== undefined && (next = after(NEXT_EQUALITY, text, end)) !== undefined; links++) {
    start = next
    end = links < MAX_LINKS ? valueEnd(text, start) : undefined
  }
  for (let next; end !== undefined && connector !== "==" && (next = after(ANOTHER_MEMBER, text, end)) !== undefined;)
    end = end - start < MAX_VALUE_LENGTH ? valueEnd(text, next) : undefined
  if (end === undefined) return undefined

  const written = text.slice(start, end)
  const runsOn = /^-?\d+\.\d+$/.test(written) ? after(RUNS_ON, text, end) : undefined
  const value = after(CLOSING, text, runsOn ?? end) === undefined ? undefined : parseValue(context.python, written)
  if (value === undefined || unknownNames(context, value).length > 0 || findAll(value, "ellipsis").length > 0)
    return undefined
  // Outside Python's own `==`, `1/2` and `2024-01-31` are as likely to be text as arithmetic.
  if (value.type === "binary_operator" && !isLiteral(value) && connector !== "==") return undefined
  const rounded = runsOn !== undefined || /≈|~|approx|about|roughly/i.test(connector)
  if (!rounded) return { value, end }
  return kindOf(value) === "number" ? { value, decimals: written.split(".")[1]?.length ?? 0, end } : undefined
}

const ANNOTATED_KINDS: ReadonlyArray<readonly [RegExp, ReadonlyArray<Kind>]> = [
  [/^str$/, ["text"]],
  [/^(int|float)$/, ["number", "boolean"]],
  [/^bool$/, ["boolean", "number"]],
  [/^(list|List)(\[.*\])?$/, ["list"]],
  [/^(tuple|Tuple)(\[.*\])?$/, ["tuple"]],
  [/^(set|Set)(\[.*\])?$/, ["set"]],
  [/^(dict|Dict)(\[.*\])?$/, ["dictionary"]],
  [/^None$/, ["none"]]
]

const contradictsAnnotation = (returns: string | undefined, value: Node): boolean => {
  const kinds = returns?.includes("|")
    ? undefined
    : ANNOTATED_KINDS.find(([pattern]) => pattern.test(returns ?? ""))?.[1]
  return kinds !== undefined && !["other", "none", ...kinds].includes(kindOf(value))
}

export const raisesScenario = (exception: string): string => `raises_${slug(exception.split(".").at(-1) ?? "")}`

/** Someone who types 1.414 has rounded it, unless the function itself rounds. With fewer digits it may be exact. */
const impliedTolerance = (callable: Callable | undefined, value: Node): string | undefined => {
  const [, whole = "", fraction = ""] = /^-?(\d+)\.(\d{2,6})$/.exec(value.text) ?? []
  const digits = (whole + fraction).replace(/^0+|0+$/g, "").length
  return callable?.rounded === false && digits >= 3 && !fraction.endsWith("0") ? `5e-${fraction.length + 1}` : undefined
}

/** The assertion that a result has the value shown, in any order where the spec allows that. */
export const resultAssertion = (callable: Callable | undefined, actual: string, value: Node): string =>
  callable?.unordered && value.type === "list" && parts(value).length > 1
    ? `assert sorted(${actual}, key=repr) == sorted(${value.text}, key=repr)`
    : assertion(actual, value)

/** The test for `call` and its outcome. */
export const claimed = (
  context: Context,
  call: Node,
  outcome: Outcome,
  place: { line: number; source: string }
): Reading => {
  const { callables } = context
  const unknown = unknownNames(context, call)
  if (unknown.length > 0)
    return { ...place, reason: `"${unknown[0]}" is not a Python value; if it is text, put it in quotes` }
  if (findAll(call, "ellipsis").length > 0) return { ...place, reason: "its arguments are abbreviated" }

  const calls = walk(call).filter((node) => node.type === "call" && node.children[0]?.type === "identifier")
  const misfit = calls.find((node) => {
    const callable = calledBy(callables, node)
    return callable !== undefined && !accepts(callable, node)
  })
  if (misfit !== undefined && !("raises" in outcome))
    return { ...place, reason: "its arguments do not fit the signature" }

  const callable = calledBy(callables, call)
  const bare = callable !== undefined && call.children[0]?.type === "identifier"
  const invoked = bare ? callable.callee + call.text.slice(callable.name.length) : call.text
  const awaited = callable?.isAsync ? `await ${invoked}` : invoked
  if ("raises" in outcome) {
    return {
      ...place,
      imports: [],
      scenario: raisesScenario(outcome.raises),
      body: `with pytest.raises(${outcome.raises}):\n    ${awaited}`
    }
  }
  if ("truth" in outcome) return { ...place, imports: [], body: `assert ${outcome.truth ? "" : "not "}${awaited}` }

  const { value, decimals } = outcome
  if (contradictsAnnotation(callable?.returns, value))
    return { ...place, reason: `its result is not the ${callable?.returns} that the signature promises` }
  const collect = callable?.lazy ? kindOf(value) : undefined
  if (collect !== undefined && collect !== "list" && collect !== "tuple")
    return { ...place, reason: "the function yields its results, and the example shows no list of them" }
  const actual = collect === undefined ? awaited : `${collect}(${awaited})`
  const claim = actual === call.text ? { actual: call, expected: value } : undefined
  const tolerance = decimals === undefined ? impliedTolerance(callable, value) : `1e-${decimals}`
  const body =
    tolerance === undefined
      ? resultAssertion(callable, actual, value)
      : `assert ${actual} == pytest.approx(${value.text}, abs=${tolerance})`
  return { ...place, imports: [], body, claim }
}
