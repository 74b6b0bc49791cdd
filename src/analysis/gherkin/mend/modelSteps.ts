// Turns the code of a reply into step code: its bodies under derived decorators, or its whole file, mended.
import * as Either from "effect/Either"
import { boundName, importStatement, usualImport } from "../../python/imports.ts"
import type { Import } from "../../python/imports.ts"
import { boundNames, namesIn, variablesIn } from "../../python/names.ts"
import { dangers } from "../../python/safety.ts"
import { uniqueNames } from "../../python/strings.ts"
import {
  applyEdits,
  bodyOf,
  definitionOf,
  field,
  findAll,
  nameOf,
  parametersOf,
  parts,
  replacing,
  rewritten
} from "../../python/syntax.ts"
import type { Node } from "../../python/syntax.ts"
import type { Bindings, ProseDefinition } from "../bind/bindings.ts"
import { declaredNames } from "../read/declaredNames.ts"
import { fixtureName, functionsOf, readDefinitions, stepDecorators } from "../prove/definitions.ts"
import type { Feature } from "../read/feature.ts"
import { mendPatterns } from "./mendPatterns.ts"
import { mentions } from "./replyCode.ts"
import type { Setting } from "./replyCode.ts"
import { accessesOf } from "../prove/sharedState.ts"
import { BDD_NAMES, aliasFor, needsAlias } from "../bind/stepFile.ts"
import type { StepCode } from "../bind/stepFile.ts"
import { contextFixture, vocabularyCode } from "../bind/vocabularyCode.ts"
import { describeStep } from "../wording.ts"

const sourceOf = ({ blocks }: StepCode): string => `${blocks.join("\n\n\n")}\n`
const rootOf = (code: StepCode, { python }: Setting): Node => python.parse(sourceOf(code)).root

const withHead = (code: StepCode): string =>
  [
    `from pytest_bdd import ${[...BDD_NAMES].join(", ")}`,
    ...[...code.imports, ...code.subject].map(importStatement),
    sourceOf(code)
  ].join("\n")

/** Imports what the code uses without importing: from the module under test if the feature presents it as code. */
const completeImports = (
  code: StepCode,
  setting: Setting,
  known: ReadonlySet<string>
): Either.Either<StepCode, string> => {
  const { python, module, spec } = setting
  const declared = declaredNames(spec)
  const [imports, subject] = [[...code.imports], [...code.subject]]
  for (const name of new Set(python.undefinedNames(withHead(code)).map(({ message }) => message))) {
    const usual: Import | undefined = ["step", "pytest_bdd"].includes(name)
      ? { module: "pytest_bdd", name: name === "step" ? name : undefined }
      : usualImport(name)
    if (known.has(name)) continue
    if (name === "solution" || name === module) subject.push({ module, alias: name })
    else if (usual !== undefined && !(declared.has(name) && usual.name !== undefined && /^\p{Ll}/u.test(name)))
      imports.push(usual)
    else if (declared.has(name) || (/^\p{Lu}|_/u.test(name) && mentions(spec, name))) subject.push({ module, name })
    else return Either.left(`it uses the name ${name}, which nothing defines`)
  }
  const used = namesIn(rootOf(code, setting))
  return Either.right({ ...code, imports, subject: subject.filter((item) => used.has(boundName(item))) })
}

/** Gives a new name to each step function that would hide something, and to each import that pytest would collect. */
const renamed = (code: StepCode, setting: Setting): StepCode => {
  const root = rootOf(code, setting)
  const steps = functionsOf(root).filter((node) => stepDecorators(node).length > 0)
  const others = parts(root).filter((statement) => !steps.some((node) => node.parent === statement))
  const called = steps.flatMap((node) =>
    findAll(node, "call")
      .map((call) => field(call, "function")?.text ?? "")
      .filter((name) => name === nameOf(node))
  )
  const unique = uniqueNames([
    ...BDD_NAMES,
    ...called,
    ...declaredNames(setting.spec),
    ...[...code.imports, ...code.subject].map(boundName),
    ...others.flatMap((statement) => [...boundNames(statement)])
  ])
  const aliased = new Set(
    code.subject.flatMap(({ name, alias }) =>
      name !== undefined && alias === undefined && needsAlias(name) ? [name] : []
    )
  )
  const edits = [
    ...steps.flatMap((node) => {
      const name = field(node, "name")
      return name === undefined || name.text === "_"
        ? []
        : [replacing(name, unique(name.text.replace(/^test_?/, "step_")))]
    }),
    ...functionsOf(root)
      .flatMap(bodyOf)
      .flatMap(variablesIn)
      .filter(({ text }) => aliased.has(text))
      .map((node) => replacing(node, aliasFor(node.text)))
  ]
  const subject = code.subject.map((item) =>
    item.name !== undefined && aliased.has(item.name) ? { ...item, alias: aliasFor(item.name) } : item
  )
  return { ...code, subject, blocks: [applyEdits(sourceOf(code), edits).trim()] }
}

/** What may be read without having been set, such as the error that a `try` did not catch. */
const unsetMembers = (root: Node): ReadonlyArray<string> => {
  const { known } = accessesOf(root, "context")
  return known.filter(({ writes, conditional }) => writes && conditional).map(({ member }) => member)
}

/** Steps that take a `context` which nothing defines get one, in the form in which they use it. */
const withContext = (code: StepCode, setting: Setting): StepCode => {
  const root = rootOf(code, setting)
  const functions = functionsOf(root)
  const isDefined = functions.some(
    (node) => fixtureName(node) === "context" || /target_fixture\s*=\s*["']context["']/.test(node.parent?.text ?? "")
  )
  if (isDefined || !functions.some((node) => parametersOf(node).some(({ name }) => name === "context"))) return code
  const { known, usesDictMethod } = accessesOf(root, "context")
  const form = usesDictMethod || known.some((access) => access.form === "dict") ? "dict" : "namespace"
  // Code that asks `hasattr` or `in` whether a member is set would be misled by a None.
  const asks = /\b(?:hasattr|getattr)\(context\b|\bin context\b(?![.[])/.test(root.text)
  const others = parts(root).filter((statement) => !boundNames(statement).has("context"))
  return { ...code, blocks: [contextFixture(asks ? [] : unsetMembers(root), form), ...others.map(({ text }) => text)] }
}

const checked = (
  code: StepCode,
  setting: Setting,
  known: ReadonlySet<string> = new Set()
): Either.Either<StepCode, string> =>
  Either.flatMap(completeImports(code, setting, known), (complete) => {
    const final = renamed(complete, setting)
    const allowed = {
      packages: new Set([setting.module.split(".")[0] ?? ""]),
      subjectNames: new Set(final.subject.flatMap((item) => (item.name === undefined ? [] : [boundName(item)])))
    }
    const [danger] = dangers(setting.python.parse(withHead(final)).root, allowed)
    return danger === undefined
      ? Either.right({ ...final, blocks: [setting.python.format(sourceOf(final)).trim()] })
      : Either.left(`it ${danger.reason}; steps may not reach for processes, the network, files or eval`)
  })

/** A reply with its own decorators. */
export const wholeFile = (reply: StepCode, feature: Feature, setting: Setting): Either.Either<StepCode, string> => {
  const root = rootOf(reply, setting)
  return Either.flatMap(readDefinitions(root), (definitions) => {
    const mended = applyEdits(sourceOf(reply), mendPatterns(root, definitions, feature))
    return checked(withContext({ ...reply, blocks: [mended.trim()] }, setting), setting)
  })
}

const CLEARS_ERROR = "context.unchecked = None"

/** The model's function under the derived decorators and signature. A fixture that it added stays. */
const underDerivedHead = (
  node: Node,
  definition: ProseDefinition,
  hints: ReadonlySet<string>,
  catching: boolean
): string => {
  const derived = definition.parameters.map((parameter) => parameter.replace("=None", ""))
  const used = new Set(bodyOf(node).flatMap((statement) => [...namesIn(statement)]))
  const added = parametersOf(node).filter(
    ({ name, variadic }) => !derived.includes(name) && !variadic && used.has(name)
  )
  const [required, optional] = [false, true].map((hasDefault) =>
    definition.parameters.filter((text) => text.includes("=") === hasDefault)
  )
  const signature = [...(required ?? []), ...added.map(({ name }) => name), ...(optional ?? [])].join(", ")
  const last = bodyOf(node).at(-1)
  const margin =
    /^[ \t]*/.exec(node.text.slice(node.text.lastIndexOf("\n", (bodyOf(node)[0]?.start ?? 0) - node.start) + 1))?.[0] ??
    ""
  const checksError =
    catching &&
    margin !== "" &&
    accessesOf(node, "context").known.some(({ member, writes }) => member === "error" && !writes)
  const list = field(node, "parameters")
  const text = rewritten(node, [
    ...(list === undefined ? [] : [replacing(list, `(${signature})`)]),
    ...findAll(node, "comment")
      .filter((comment) => hints.has(comment.text.trim()))
      .map((comment) => replacing(comment, "")),
    ...(checksError && last !== undefined
      ? [{ start: node.end, end: node.end, text: `\n${margin}${CLEARS_ERROR}` }]
      : [])
  ])
  return [...definition.decorators, text.replace(/^(.*:\n)(?:[ \t]*\n)+/, "$1")].join("\n")
}

export const hasOwnDecorators = (reply: StepCode, setting: Setting): boolean =>
  functionsOf(rootOf(reply, setting)).some((node) => stepDecorators(node).length > 0)

/** Whether the reply answers the request for bodies, and does not wire its steps together in its own way. */
export const hasBodies = (reply: StepCode, setting: Setting): boolean => {
  const names = new Set(functionsOf(rootOf(reply, setting)).map(nameOf))
  return [...setting.wanted].every((name) => names.has(name)) && !sourceOf(reply).includes("target_fixture")
}

/** A reply that holds the bodies which were asked for. `hints` are the prompt's comments, which models copy. */
export const fromBodies = (
  reply: StepCode,
  feature: Feature,
  bindings: Bindings,
  setting: Setting,
  hints: ReadonlySet<string>
): Either.Either<StepCode, string> =>
  Either.gen(function* () {
    const root = rootOf(reply, setting)
    const mixed = bindings.vocabulary.size > 0
    const fixed = mixed ? vocabularyCode(feature, bindings, unsetMembers(root)) : undefined
    const fixedNames = new Set(
      fixed === undefined ? [] : parts(rootOf(fixed, setting)).flatMap((statement) => [...boundNames(statement)])
    )
    const steps = yield* Either.all(
      bindings.prose.map((definition) => {
        const node = functionsOf(root).find((candidate) => nameOf(candidate) === definition.name)
        const step = definition.uses[0]?.step
        return node === undefined
          ? Either.left(`it lacks the function ${definition.name}, for the step ${step && describeStep(step)}`)
          : Either.right(underDerivedHead(node, definition, hints, mixed))
      })
    )
    const helpers = parts(root).filter((statement) => {
      const definition = definitionOf(statement)
      const isStep =
        definition !== undefined && (setting.wanted.has(nameOf(definition)) || stepDecorators(definition).length > 0)
      return !isStep && ![...boundNames(statement)].some((name) => fixedNames.has(name))
    })
    const code = { ...reply, blocks: [...helpers.map(({ text }) => text), ...steps] }
    if (fixed === undefined) return yield* checked(withContext(code, setting), setting)
    const own = yield* checked(code, setting, fixedNames)
    return {
      imports: [...fixed.imports, ...own.imports],
      subject: [...fixed.subject, ...own.subject],
      blocks: [...fixed.blocks, ...own.blocks]
    }
  })
