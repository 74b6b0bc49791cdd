// For a file that also holds the spec's examples, a model's tests are taken one by one. Nothing that is kept can fail
// while the file is imported, change how other tests run, or call the module before the witnesses have had their say.
import * as Either from "effect/Either"
import { type Import, isStdlib, usualImport } from "../python/imports.ts"
import { approximateAssertions, equalitySides, fingerprint } from "../python/literals.ts"
import { argumentsOf, calleeOf, namesIn } from "../python/names.ts"
import { words } from "../python/stdlib.ts"
import {
  bodyOf,
  definitionOf,
  expressionOf,
  field,
  findAll,
  isAsync,
  nameOf,
  type Node,
  parametersOf,
  parts,
  type PythonTools,
  rewritten,
  walk,
  walkScope
} from "../python/syntax.ts"
import { docstringOf } from "../spec/docstrings.ts"
import type { Spec, Target } from "../spec/Spec.ts"
import { isClass } from "../spec/targets.ts"
import type { ExampleTest } from "../suite/exampleTests.ts"
import { SUBJECT } from "../suite/resolve.ts"
import { withLocalImports } from "../suite/testFunctions.ts"
import { flattenClasses } from "./flatten.ts"
import { inspect, type Statement } from "./inspect.ts"
import type { Mended } from "./mend.ts"
import { noTestChecks } from "./wholeFile.ts"

export interface ModelTest {
  readonly test: Statement
  /** The fixtures, helpers and constants that it needs. */
  readonly support: ReadonlyArray<Statement>
}

export interface ModelTests {
  readonly usable: ReadonlyArray<ModelTest>
  /** Why each of the others cannot be served. */
  readonly faults: ReadonlyArray<string>
}

const CONSTANT_NODES =
  words(`integer float true false none string string_start string_content string_end escape_sequence
  concatenated_string list tuple set dictionary pair parenthesized_expression unary_operator argument_list comment`)
const CONSTANT_CALLS = /^(set\(\)|float\(["'][-+]?(inf|nan)["']\)|pytest\.approx\([-\d.e]+(, (rel|abs)=[-\d.e]+)?\))$/

/** Evaluating it cannot raise. */
const isConstant = (node: Node): boolean =>
  walk(node, (inner) => inner.type !== "call").every((inner) => {
    if (inner.type === "call") return CONSTANT_CALLS.test(inner.text)
    if (node.type === "call") return true
    if (inner.type === "identifier") return /^([A-Z]\w*Error|int|str|float|list|tuple|dict|bool)$/.test(inner.text)
    if (inner.type === "binary_operator")
      return /^(\d{1,3} ?\*\* ?\d{1,3}|[\d.]+ ?[-+*] ?[\d.]+|(["'][^\\"']*["']|\[-?\d+\]) ?\* ?\d{1,5})$/.test(
        inner.text
      )
    if (inner.type === "unary_operator") return /^[-+] ?[\d.]/.test(inner.text)
    const keys = inner.type === "set" ? parts(inner) : inner.type === "pair" ? parts(inner).slice(0, 1) : []
    return (
      !inner.named ||
      (CONSTANT_NODES.has(inner.type) && keys.every((key) => findAll(key, "list", "set", "dictionary").length === 0))
    )
  })

const constantOf = (statement: Node | undefined): Node | undefined => {
  const assignment = expressionOf(statement)
  const value =
    assignment?.type === "assignment" && field(assignment, "left")?.type === "identifier"
      ? field(assignment, "right")
      : undefined
  return value !== undefined && field(assignment, "type") === undefined && isConstant(value) ? value : undefined
}

/** pytest refuses the whole file over one table whose rows do not fit its names. */
const isSoundTable = (call: Node, test: Node, constants: ReadonlyMap<string, Node | undefined>): boolean => {
  const [header, given, ...options] = argumentsOf(call)
  const table = given?.type === "identifier" ? constants.get(given.text) : given
  const names: ReadonlyArray<string> = header?.text.match(/\p{XID_Continue}+/gu) ?? []
  const parameters = parametersOf(test)
    .filter(({ hasDefault }) => !hasDefault)
    .map(({ name }) => name)
  if (
    header === undefined ||
    !isConstant(header) ||
    !/^(list|tuple)$/.test(table?.type ?? "") ||
    parts(table).length === 0
  )
    return false
  const isBare = names.length === 1 && header.type === "string" && !header.text.includes(",")
  const fitsRow = (row: Node): boolean => {
    const cells =
      calleeOf(row) === "pytest.param"
        ? argumentsOf(row).filter((cell) => !/^id=(["'])[^"']*\1$/.test(cell.text))
        : isBare
          ? [row]
          : /^(list|tuple)$/.test(row.type)
            ? parts(row)
            : []
    return cells.length === names.length && cells.every(isConstant)
  }
  const fitsIds = (option: Node): boolean => {
    const ids = parts(field(option, "value"))
    return nameOf(option) === "ids" && ids.length === parts(table).length && ids.every(({ type }) => type === "string")
  }
  const distinct = new Set(names).size === names.length && !names.includes("request")
  return (
    distinct &&
    names.every((name) => parameters.includes(name)) &&
    parts(table).every(fitsRow) &&
    options.every(fitsIds)
  )
}

const isInert = (statement: Node, constants: ReadonlyMap<string, Node | undefined>): boolean => {
  const definition = definitionOf(statement)
  if (definition === undefined) return constantOf(statement) !== undefined && !/^(pytest|__)/.test(statement.text)
  const decorators = statement === definition ? [] : parts(statement).slice(0, -1).flatMap(parts)
  if (isClass(definition)) {
    const bases = parts(field(definition, "superclasses")).every(({ text }) => /^(object|Exception)$/.test(text))
    const members = bodyOf(definition).filter(
      (member) => member !== docstringOf(definition) && member.type !== "pass_statement"
    )
    return bases && decorators.length === 0 && members.every((member) => isInert(member, constants))
  }
  const tables = decorators.filter((call) => calleeOf(call) === "pytest.mark.parametrize")
  const filled = tables.flatMap((call) => argumentsOf(call)[0]?.text.match(/\p{XID_Continue}+/gu) ?? [])
  const signature = parts(field(definition, "parameters")).flatMap((parameter) => field(parameter, "value") ?? [])
  return (
    !/^(pytest_|set_?up|tear_?down)/i.test(nameOf(definition)) &&
    !(
      nameOf(definition).startsWith("test") &&
      (isAsync(definition) || walkScope(definition).some(({ type }) => type === "yield"))
    ) &&
    findAll(definition, "global_statement").length === 0 &&
    signature.every(isConstant) &&
    new Set(filled).size === filled.length &&
    decorators.every((call) =>
      tables.includes(call)
        ? isSoundTable(call, definition, constants)
        : /^(pytest\.fixture(\(\))?|(mock\.)?patch\("[\w.]+"\))$/.test(call.text)
    )
  )
}

/** Annotations are evaluated on import, and a test has no use for them. */
export const withoutAnnotations = (root: Node) =>
  findAll(root, "function_definition").flatMap((definition) => {
    const [parameters, returns] = [field(definition, "parameters"), field(definition, "return_type")]
    const onResult =
      parameters === undefined || returns === undefined ? [] : [{ start: parameters.end, end: returns.end, text: "" }]
    const onParameters = parts(parameters).flatMap((parameter) => {
      const [name, type] = [parameter.children[0], field(parameter, "type")]
      return name === undefined || type === undefined ? [] : [{ start: name.end, end: type.end, text: "" }]
    })
    return [...onParameters, ...onResult]
  })

/** An import that might fail goes inside the function that needs it, where it can fail only that. */
const withSafeImports = (python: PythonTools, spec: Spec, statement: Statement): Statement => {
  const isSure = (item: Import): boolean => {
    const known = [usualImport(item.name ?? item.module), spec.imports.get(item.alias ?? item.name ?? item.module)]
    return (
      item.module === SUBJECT ||
      known.some((other) => other?.module === item.module && other.name === item.name) ||
      (isStdlib(item) && item.module === "unittest.mock" && item.name === undefined)
    )
  }
  const doubtful = statement.imports.filter((item) => !isSure(item))
  if (doubtful.length === 0) return statement
  const { root } = python.parse(statement.code)
  const code = withLocalImports(parts(root)[0] ?? root, root, doubtful)
  const [node] = code === undefined ? [] : parts(python.parse(code).root)
  const definition = node && definitionOf(node)
  if (code === undefined || node === undefined || definition === undefined)
    return { ...statement, fault: "it imports a name that may not exist" }
  return {
    ...statement,
    code,
    node,
    imports: statement.imports.filter(isSure),
    tests: statement.tests.map((test) => ({ ...test, definition }))
  }
}

const expectsUnstatedException = (test: Node, target: Target, examples: ReadonlyArray<ExampleTest>): boolean => {
  // With no docstring there is no silence to respect, and "raises an error" allows the usual guesses.
  if (
    target.description.trim() === "" ||
    (target.exceptions.length === 0 && /\b(rais\w+|throws?)\b/i.test(target.description))
  )
    return false
  const stated = [target.exceptions.join(" "), ...examples.map(({ code }) => code)].join(" ")
  return findAll(test, "call")
    .filter((call) => calleeOf(call) === "pytest.raises")
    .some(
      (call) =>
        ![...namesIn(argumentsOf(call)[0] ?? call), argumentsOf(call)[0]?.text.split(".").at(-1) ?? ""].some(
          (name) => name === "StopIteration" || new RegExp(`\\b${name.replace(/\W/g, "")}\\b`).test(stated)
        )
    )
}

/** The examples settle their own calls: a test of the same call either repeats one or contradicts it. */
const repeatsExample = (test: Node, settled: ReadonlySet<string>): boolean => {
  const body = bodyOf(test).filter((statement) => statement !== docstringOf(test))
  return body.every((statement) => {
    const claim = statement.type === "assert_statement" ? parts(statement)[0] : undefined
    const actual = equalitySides(claim)?.[0] ?? (claim?.type === "call" ? claim : parts(claim)[0])
    return actual !== undefined && settled.has(fingerprint(actual))
  })
}

/** The left is a clause that says why none of the tests can be used. */
export const separateTests = (
  python: PythonTools,
  spec: Spec,
  target: Target,
  examples: ReadonlyArray<ExampleTest>,
  mended: Mended
): Either.Either<ModelTests, string> => {
  const flat = python.parse(
    /^class /m.test(mended.code) ? flattenClasses(python.parse(mended.code).root) : mended.code
  ).root
  const code = rewritten(flat, [...withoutAnnotations(flat), ...approximateAssertions(flat)])
  const problem = python.syntaxError(`${code}\n`)
  if (problem !== undefined) return Either.left("its tests are not plain functions")

  const inspected = inspect(python, spec, { code: `${code}\n`, imports: mended.imports })
  const constants = new Map<string, Node | undefined>()
  const statements = inspected.map((statement) => {
    const inert = isInert(statement.node, constants)
    for (const name of statement.binds)
      constants.set(name, constants.has(name) ? undefined : constantOf(statement.node))
    const fault = statement.fault ?? (inert ? undefined : "a test is more than a plain function with plain data")
    return withSafeImports(python, spec, { ...statement, fault })
  })
  const helpers = statements.filter(({ tests }) => tests.length === 0)
  const supportOf = (test: Statement): Array<Statement> => {
    const needed = new Set([test])
    for (const user of needed)
      for (const helper of helpers) if ([...helper.binds].some((name) => user.uses.has(name))) needed.add(helper)
    return helpers.filter((helper) => needed.has(helper))
  }

  const faults: Array<string> = []
  const settled = new Set(
    examples.flatMap(({ example }) => (example.claim === undefined ? [] : fingerprint(example.claim.actual)))
  )
  const seen = new Set<string>()
  const checking = statements.filter(({ tests }) => tests.some(({ checks }) => checks.includes(target.name)))
  const sound = checking.flatMap((test) => {
    const support = supportOf(test)
    const fault = [test, ...support].find((statement) => statement.fault !== undefined)?.fault
    if (fault !== undefined) faults.push(fault)
    return fault === undefined ? [{ test, support }] : []
  })
  if (sound.length === 0)
    return Either.left(faults[0] ?? statements.find(({ fault }) => fault)?.fault ?? noTestChecks([target.name]))

  const usable = sound.filter(({ test }) => {
    const definition = definitionOf(test.node) ?? test.node
    const content = rewritten(test.node, [
      { start: definition.start, end: field(definition, "parameters")?.start ?? definition.start, text: "" }
    ])
    const isNew = !seen.has(content)
    seen.add(content)
    return isNew && !repeatsExample(definition, settled) && !expectsUnstatedException(definition, target, examples)
  })
  return Either.right({ usable, faults })
}
