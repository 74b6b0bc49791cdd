// The static proof that a step file binds a feature. Each refusal is a clause that names the step or the function.
import * as Either from "effect/Either"
import { boundNames, namesIn, variablesIn } from "../../python/names.ts"
import { words } from "../../python/stdlib.ts"
import { ancestors, bodyOf, field, isAsync, nameOf, parametersOf, parts, walkScope } from "../../python/syntax.ts"
import type { Node } from "../../python/syntax.ts"
import { stepKey } from "../bind/bindings.ts"
import type { Values } from "../bind/decorators.ts"
import { fixtureName, fixtureOption, functionsOf, readDefinitions, stringValue } from "./definitions.ts"
import type { Definition } from "./definitions.ts"
import type { Feature } from "../read/feature.ts"
import { fileFlow, followScenario, stepFlow } from "./flow.ts"
import type { FileFlow } from "./flow.ts"
import type { Scenario, Step } from "../read/scenarios.ts"
import { accessesOf, plainStateOf } from "./sharedState.ts"
import { describeStep, quoted } from "../wording.ts"

const PYTEST_FIXTURES =
  words(`request tmp_path tmp_path_factory tmpdir monkeypatch capsys capsysbinary capfd capfdbinary
  caplog recwarn pytestconfig record_property`)

interface Bound {
  readonly step: Step
  readonly definition: Definition
  readonly values: Values
}

const firstProblem = <A>(items: Iterable<A>, check: (item: A) => string | undefined): string | undefined => {
  for (const item of items) {
    const problem = check(item)
    if (problem !== undefined) return problem
  }
  return undefined
}

const memoized = <A, B>(compute: (key: A) => B): ((key: A) => B) => {
  const results = new Map<A, { readonly value: B }>()
  return (key) => {
    const result = results.get(key) ?? { value: compute(key) }
    results.set(key, result)
    return result.value
  }
}

/** A field in quotes that took `a" at "b` has run past its closing quote. */
const overranQuotes = ({ text }: Step, value: string): boolean =>
  text.includes(`"${value}"`) && /^(?:[^"]*[^\s"\\])?"[ ,][^"]*"/.test(value)

const CONVERTIBLE: Readonly<Record<string, RegExp>> = {
  int: /^\s*[-+]?\p{Nd}+(?:_\d+)*\s*$/u,
  float: /^\s*[-+]?(?:\d[\d_]*(?:\.\d*)?|\.\d+|inf|nan)(?:e[-+]?\d+)?\s*$/i
}

const bind = (step: Step, definitions: ReadonlyArray<Definition>): Either.Either<Omit<Bound, "step">, string> => {
  const matches = definitions.flatMap((definition) => {
    const values = definition.type === step.type || definition.type === "step" ? definition.match(step.text) : undefined
    return values === undefined ? [] : [{ definition, values }]
  })
  const [match, rival] = matches
  if (match === undefined) return Either.left(`no @${step.type} definition matches the step ${describeStep(step)}`)
  const source = quoted(match.definition.pattern.source)
  if (rival !== undefined) {
    return Either.left(
      `the step ${describeStep(step)} matches both ${source} and ${quoted(rival.definition.pattern.source)}`
    )
  }
  const problem = firstProblem(Object.entries(match.values), ([name, value]) => {
    const converter = Object.hasOwn(match.definition.converters, name) ? match.definition.converters[name] : undefined
    if (name === "datatable" || name === "docstring") return `uses the reserved name ${name}`
    if (match.definition.pattern.parser === "parse" && overranQuotes(step, value))
      return `reads ${name} past its closing quote`
    return (converter === "int" || converter === "float") && CONVERTIBLE[converter]?.test(value) === false
      ? `gives ${quoted(value)} to ${converter}`
      : undefined
  })
  return problem === undefined
    ? Either.right(match)
    : Either.left(`in the step ${describeStep(step)}, the pattern ${source} ${problem}`)
}

const doesNothing = (statement: Node): boolean =>
  /^(?:pass|\.\.\.|return(?: None)?|raise NotImplementedError\b.*|(?:print|pytest\.(?:skip|xfail))\(.*)$/s.test(
    statement.text
  ) ||
  (statement.type === "expression_statement" && parts(statement)[0]?.type === "string")

/** Under `with` or `try`, a comparison may be there to raise. */
const isIdleComparison = (node: Node): boolean =>
  node.type === "comparison_operator" &&
  node.parent?.type === "expression_statement" &&
  !ancestors(node).some(({ type }) => type === "with_statement" || type === "try_statement")

const bodyNames = (definition: Node): ReadonlySet<string> =>
  new Set(bodyOf(definition).flatMap((statement) => [...namesIn(statement)]))

const argumentsGiven = ({ step, values }: Bound): ReadonlySet<string> =>
  new Set([
    ...Object.keys(values),
    ...(step.table === undefined ? [] : ["datatable"]),
    ...(step.docstring === undefined ? [] : ["docstring"])
  ])

/** What is wrong with a function for the steps that it serves, whatever comes before them. */
const definitionProblem = (
  uses: ReadonlyArray<Bound>,
  fixtures: ReadonlySet<string>,
  subjectNames: ReadonlySet<string>
) => {
  const [first] = uses
  if (first === undefined) return undefined
  const node = first.definition.function
  const about = `${nameOf(node)}, for the step ${describeStep(first.step)},`
  const used = bodyNames(node)
  const scope = walkScope(node)
  const parameters = new Set(parametersOf(node).map(({ name }) => name))
  const own = new Set([...parameters, ...bodyOf(node).flatMap((statement) => [...boundNames(statement)])])

  if (isAsync(node))
    return `${about} is async, and pytest-bdd never awaits a step; call asyncio.run in a plain function`
  if (bodyOf(node).every(doesNothing)) return `${about} does nothing`
  if (scope.some(({ type, text }) => type === "call" && /^pytest\.(?:skip|xfail)\(/.test(text)))
    return `${about} skips its scenario`
  if (scope.some(isIdleComparison)) return `${about} has no assert before a comparison`
  const message = scope
    .flatMap((inner) => (inner.type === "assert_statement" ? parts(inner).slice(1) : []))
    .find(
      ({ text }) =>
        Object.hasOwn(first.values, text) &&
        bodyOf(node)
          .flatMap(variablesIn)
          .filter((use) => use.text === text).length === 1
    )
  if (message !== undefined) return `${about} uses ${message.text} only as the message of an assert; compare with ==`
  const gives = scope.some(
    (inner) => inner.type === "yield" || (inner.type === "return_statement" && parts(inner).length > 0)
  )
  if (!gives && uses.some(({ definition }) => definition.targetFixture !== undefined)) {
    return `${about} has a target_fixture but returns nothing`
  }
  const unrequested = [...used].find((name) => fixtures.has(name) && !own.has(name))
  if (unrequested !== undefined) return `${about} uses the fixture ${unrequested} without taking it as a parameter`
  const hidden = scope.find(
    (inner) => inner.field === "function" && subjectNames.has(inner.text) && own.has(inner.text)
  )
  if (hidden !== undefined) return `${about} calls ${hidden.text}, but has a variable of that name`

  const ignored = (["table", "docstring"] as const).find(
    (kind) => uses.some(({ step }) => step[kind]) && !used.has(kind === "table" ? "datatable" : kind)
  )
  if (ignored !== undefined)
    return `${about} ignores the step's ${ignored}, which arrives as the parameter ${ignored === "table" ? "datatable" : ignored}`
  // A value that differs from step to step, and is never read, has been copied into the body or dropped.
  const varying = Object.keys(first.values).filter((name) =>
    uses.some(({ definition, values }) => definition === first.definition && values[name] !== first.values[name])
  )
  if (varying.length === 0 || varying.some((name) => used.has(name))) return undefined
  // A Given may only set the scene, as with a customer's name.
  const literals = new Set(scope.map((inner) => stringValue(inner) ?? inner.text))
  const matters = uses.some(
    ({ step, values }) =>
      step.type !== "given" ||
      varying.some((name) => literals.has(values[name] ?? "") || /^-?\d/.test(values[name] ?? ""))
  )
  return matters ? `${about} ignores its parameter ${varying[0]}` : undefined
}

/** Checks scenarios one by one: fixtures exist when they are asked for, and the module's work is asserted on. */
const scenarioChecker = (file: FileFlow, fixtures: ReadonlyMap<string, Node>) => {
  const flowOf = memoized((node: Node) => stepFlow(node, file))
  const required = memoized((node: Node) =>
    parametersOf(node)
      .filter((item) => !item.hasDefault && !item.variadic)
      .map(({ name }) => name)
  )
  const autouse = [...fixtures.values()].filter((node) => fixtureOption(node, "autouse") === "True")
  const states = [...fixtures].flatMap(([name, node]) => {
    const state = plainStateOf(node)
    const accesses = memoized((code: Node) => accessesOf(code, name))
    const others = [...fixtures.values()].filter((other) => other !== node && required(other).includes(name))
    return state === undefined || others.length > 0 ? [] : [{ name, ...state, accesses }]
  })

  const missingFixture = (
    name: string,
    provided: ReadonlySet<string>,
    path: ReadonlyArray<string> = []
  ): string | undefined => {
    if (provided.has(name) || PYTEST_FIXTURES.has(name)) return undefined
    const fixture = fixtures.get(name)
    if (fixture === undefined || path.includes(name) || path.length > 8) return name
    return firstProblem(required(fixture), (inner) => missingFixture(inner, provided, [...path, name]))
  }

  return (scenario: Scenario, steps: ReadonlyArray<Bound>): string | undefined => {
    const provided = new Set<string>()
    const follow = followScenario(file)
    const written = new Map(states.map(({ name, members }) => [name, new Set<string>(members)]))
    let uncheckedThen: Step | undefined
    let checksModule = false
    const broken = firstProblem(autouse.flatMap(required), (name) => missingFixture(name, provided))
    if (broken !== undefined) return `an autouse fixture needs ${broken}, which is no fixture`

    for (const bound of steps) {
      const { step, definition } = bound
      const about = `${nameOf(definition.function)}, for the step ${describeStep(step)},`
      const given = argumentsGiven(bound)
      const asked = required(definition.function).filter((name) => !given.has(name))
      const missing = firstProblem(asked, (name) => missingFixture(name, provided))
      if (missing !== undefined) {
        return `${about} needs ${missing}, which is no field of its pattern, no fixture and no earlier step's target_fixture`
      }
      for (const { name, form, accesses } of states.filter(
        (state) => asked.includes(state.name) && !provided.has(state.name)
      )) {
        const { known, escapes } = accesses(definition.function)
        if (known.some((access) => access.form !== form))
          return `${about} does not use ${name} as the ${form} that it is`
        if (escapes) written.delete(name)
        for (const { member } of known.filter(({ writes }) => writes)) written.get(name)?.add(member)
        const unset = known.find(({ member, conditional }) => !conditional && written.get(name)?.has(member) === false)
        if (unset !== undefined)
          return `${about} reads ${name}.${unset.member}, which no earlier step of ${quoted(scenario.name)} sets`
      }

      const outcome = follow(flowOf(definition.function), given, definition.targetFixture)
      if (definition.targetFixture !== undefined) provided.add(definition.targetFixture)
      checksModule ||= outcome.checksModule
      // People write "Then I pay" before "And I get a receipt", so a Then may act if a check follows.
      if (step.type === "then" && !outcome.checksState && !outcome.usesModule)
        return `${about} asserts nothing about the module`
      if (outcome.checksState) uncheckedThen = undefined
      else if (step.type === "then") uncheckedThen ??= step
    }
    if (uncheckedThen !== undefined) return `the definition of the step ${describeStep(uncheckedThen)} has no assert`
    return checksModule
      ? undefined
      : `the scenario ${quoted(scenario.name)} (line ${scenario.line}) asserts nothing about what the module under test does`
  }
}

/** Why the file under `root` does not bind `feature`; undefined when it does. */
export const bindingProblem = (root: Node, feature: Feature, subjectNames: ReadonlySet<string>): string | undefined => {
  const definitions = readDefinitions(root)
  if (Either.isLeft(definitions)) return definitions.left
  const fixtures = new Map(
    functionsOf(root).flatMap((node) =>
      [fixtureName(node)].flatMap((name) => (name === undefined ? [] : [[name, node] as const]))
    )
  )
  const lasting = [...fixtures].find(([, node]) => !/function/.test(fixtureOption(node, "scope") ?? "function"))
  if (lasting !== undefined)
    return `the fixture ${lasting[0]} has a scope, so one scenario would see the state of another`
  const redefined = parts(root)
    .flatMap((statement) =>
      (field(statement, "name") ?? field(statement, "definition")) && statement.type.endsWith("definition")
        ? [...boundNames(statement)]
        : []
    )
    .find((name) => subjectNames.has(name))
  if (redefined !== undefined) return `it defines ${redefined}, which hides the one in the module under test`

  const matches = new Map<string, Either.Either<Omit<Bound, "step">, string>>()
  const bound = Either.all(
    feature.scenarios.map(({ steps }) =>
      Either.all(
        steps.map((step) => {
          const match = matches.get(stepKey(step)) ?? bind(step, definitions.right)
          matches.set(stepKey(step), match)
          return Either.map(match, (found): Bound => ({ ...found, step }))
        })
      )
    )
  )
  if (Either.isLeft(bound)) return bound.left

  const usesOf = new Map<Node, Array<Bound>>(definitions.right.map((definition) => [definition.function, []]))
  for (const use of bound.right.flat()) usesOf.get(use.definition.function)?.push(use)
  const fixtureNames = new Set([...fixtures.keys()].filter((name) => name !== "docstring"))
  const file = fileFlow(root, subjectNames)
  // A file that imitates the module has lesser faults too, and naming one of those would not get it rewritten.
  if (file.fromModule.size === subjectNames.size)
    return "it asserts nothing about what the module under test does, since no step calls it; call it, and never imitate it"
  const check = scenarioChecker(file, fixtures)
  // The rows of an outline, and many scenarios, run the same definitions in the same order.
  const seen = new Set<string>()
  return (
    firstProblem(usesOf.values(), (uses) => definitionProblem(uses, fixtureNames, subjectNames)) ??
    firstProblem(feature.scenarios.entries(), ([index, scenario]) => {
      const steps = bound.right[index] ?? []
      const key = steps
        .map((use) => `${use.definition.decorator.start} ${use.step.type} ${[...argumentsGiven(use)].join()}`)
        .join()
      if (seen.has(key)) return undefined
      seen.add(key)
      return check(scenario, steps)
    })
  )
}
