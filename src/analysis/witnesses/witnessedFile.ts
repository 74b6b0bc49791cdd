// Puts a file together from the spec's examples and from what the model wrote for each target.
import type { Job, Suite, Warning } from "../../domain/testgen.ts"
import { fixturesOf, isFixture } from "../modelTests/checks.ts"
import { finished, namingEdits, type Statement } from "../modelTests/inspect.ts"
import type { ModelTest } from "../modelTests/separateTests.ts"
import { variablesIn } from "../python/names.ts"
import { uniqueNames } from "../python/strings.ts"
import { definitionOf, nameOf, type PythonTools, replacing } from "../python/syntax.ts"
import type { Spec, Target } from "../spec/Spec.ts"
import type { ExampleTest } from "../suite/exampleTests.ts"
import { renderFile } from "../suite/renderFile.ts"
import { type Piece, SUBJECT, subjectNames } from "../suite/resolve.ts"
import { stemOf } from "../suite/testFunctions.ts"
import { agreementTests } from "./agreementTests.ts"
import type { Witness } from "./readWitness.ts"
import { panelOf, panelSupport, vacuityGuard, witnessFunction } from "./renderWitnesses.ts"

export const MIN_WITNESSES = 2
/** A model's later tests stray outside the spec's domain, where witnesses can agree on what the spec never said. */
export const MAX_MODEL_TESTS = 8

/** All that there is for one target. */
export interface Evidence {
  readonly target: Target
  readonly examples: ReadonlyArray<ExampleTest>
  readonly tests: ReadonlyArray<ModelTest>
  readonly witnesses: ReadonlyArray<Witness>
}

type Unique = (wanted: string) => string

const statementsOf = ({ test, support }: ModelTest): Array<Statement> => [...support, test]

/** Fixtures and helpers first, under names that no other target's have, and then the tests. */
const modelPieces = (
  target: Target,
  tests: ReadonlyArray<ModelTest>,
  unique: Unique,
  decorator: string
): Array<Piece> => {
  const support = [...new Set(tests.flatMap((test) => test.support))].toSorted((a, b) => a.node.start - b.node.start)
  const names = new Map([...new Set(support.flatMap(({ binds }) => [...binds]))].map((name) => [name, unique(name)]))
  const renames = ({ node }: Statement) =>
    variablesIn(node).flatMap((variable) =>
      names.has(variable.text) ? [replacing(variable, names.get(variable.text) ?? "")] : []
    )
  return [
    ...support.map((statement) => finished(statement, renames(statement))),
    ...tests.map(({ test }) =>
      finished({ ...test, comments: test.comments + decorator }, [
        ...namingEdits(test, [target], unique),
        ...renames(test)
      ])
    )
  ]
}

/** The panel can supply `capsys` and the file's own fixtures. */
const needsOnlyOwnFixtures = (test: ModelTest): boolean => {
  const definitions = statementsOf(test).flatMap(({ node }) => definitionOf(node) ?? [])
  const fixtures = definitions.filter(isFixture)
  const own = new Set(["capsys", ...fixtures.map(nameOf)])
  const patches = statementsOf(test).some(({ uses }) => uses.has("patch") || uses.has("mock"))
  return (
    !patches && [...fixtures, ...definitions.slice(-1)].every((user) => fixturesOf(user).every((name) => own.has(name)))
  )
}

interface Section {
  readonly tests: ReadonlyArray<Piece>
  readonly witnesses: ReadonlyArray<Piece>
  readonly panels: ReadonlyArray<Piece>
}

interface Assembly {
  readonly python: PythonTools
  readonly spec: Spec
  readonly unique: Unique
  /** The functions that build each witnessed target's witnesses. */
  readonly builders: ReadonlyMap<string, ReadonlyArray<string>>
}

const witnessedSection = (
  { python, spec, unique, builders }: Assembly,
  { target, examples, tests, witnesses }: Evidence
): Section => {
  const stem = stemOf(target)
  const names = { target: target.name, panel: unique(`_${stem}_panel`), fixture: unique(`${stem}_witnesses`) }
  const borrowed = (pieces: ReadonlyArray<Piece>): Array<string> =>
    [...subjectNames(pieces)].filter((name) => name === target.name || !spec.sharedClasses.has(name))
  // Whatever a test takes from the module has to have a stand-in, or the module would have a say in the verdict.
  const canStandIn = (pieces: ReadonlyArray<Piece>): boolean =>
    pieces.every(({ imports }) => imports.every(({ module, alias }) => module !== SUBJECT || alias === undefined)) &&
    borrowed(pieces).every((name) => builders.has(name) || witnesses.every(({ defines }) => defines.has(name)))

  const qualifying = examples.filter((example) => canStandIn([example]))
  const vetted = tests
    .filter((test) => canStandIn(statementsOf(test)) && needsOnlyOwnFixtures(test))
    .slice(0, MAX_MODEL_TESTS)
  const agreement =
    qualifying.length === 0 ? [] : agreementTests(python, target, qualifying, tests, names.panel, unique)
  if (vetted.length + agreement.length === 0) return { tests: [], witnesses: [], panels: [] }

  const needed = [...new Set([target.name, ...borrowed([...qualifying, ...vetted.flatMap(statementsOf)])])]
  const own = builders.get(target.name) ?? []
  const calls = witnesses.map(({ defines }, index) => {
    const companions = needed
      .filter((name) => !defines.has(name))
      .flatMap((name) => builders.get(name)?.[index] ?? builders.get(name)?.[0] ?? [])
    return companions.length === 0
      ? (own[index] ?? "")
      : `lambda: ${[...companions, own[index]].map((builder) => `${builder}()`).join(" | ")}`
  })
  return {
    tests: [
      ...modelPieces(target, vetted, unique, `@pytest.mark.usefixtures("${names.fixture}")\n`),
      ...agreement,
      ...(examples.length === 0 ? [vacuityGuard(unique(`test_${stem}_is_checked`), names)] : [])
    ],
    witnesses: witnesses.map((witness, index) =>
      witnessFunction(
        python,
        own[index] ?? "",
        witness,
        needed.filter((name) => witness.defines.has(name))
      )
    ),
    panels: [
      panelOf(
        python,
        names,
        qualifying.map(({ name }) => name),
        calls
      )
    ]
  }
}

/** Undefined when there is nothing to serve. */
export const witnessedFile = (
  python: PythonTools,
  spec: Spec,
  job: Job,
  all: ReadonlyArray<Evidence>
): Suite | undefined => {
  const unique = uniqueNames([
    ...spec.definitions.keys(),
    ...spec.imports.keys(),
    "_panel",
    "pytest",
    ...all.flatMap(({ examples }) => examples.map(({ name }) => name))
  ])
  const witnessed = all.filter(({ witnesses }) => witnesses.length >= MIN_WITNESSES)
  const builders = new Map(
    witnessed.map(({ target, witnesses }) => [
      target.name,
      witnesses.map((_, index) => unique(`_${stemOf(target)}_witness_${index + 1}`))
    ])
  )

  const warnings: Array<Warning> = []
  const sections = all.map((evidence): Section => {
    const { target, examples, tests, witnesses } = evidence
    const section = builders.has(target.name)
      ? witnessedSection({ python, spec, unique, builders }, evidence)
      : { tests: modelPieces(target, tests.slice(0, MAX_MODEL_TESTS), unique, ""), witnesses: [], panels: [] }
    if (examples.length + section.tests.length === 0)
      warnings.push({
        code: "untested_target",
        message: `Nothing checks ${target.name}; add an example to its docstring.`
      })
    // Another target's tests may still need these witnesses.
    const standIns = (builders.get(target.name) ?? []).flatMap((name, index) =>
      section.panels.length === 0 && witnesses[index]
        ? [witnessFunction(python, name, witnesses[index], [target.name])]
        : []
    )
    return { ...section, tests: [...examples, ...section.tests], witnesses: [...section.witnesses, ...standIns] }
  })

  const tests = sections.flatMap((section) => section.tests)
  if (tests.length === 0) return undefined
  const panels = sections.flatMap((section) => section.panels)
  const called = new Set(panels.flatMap(({ code }) => code.match(/\p{XID_Continue}+/gu) ?? []))
  const witnesses = sections
    .flatMap((section) => section.witnesses)
    .filter(({ code }) => called.has(code.slice(4, code.indexOf("("))))
  const closing =
    panels.length === 0 ? [] : [panelSupport(subjectNames([...tests, ...witnesses])), ...witnesses, ...panels]
  return { tests: renderFile(python, job, [...tests, ...closing]), warnings }
}
