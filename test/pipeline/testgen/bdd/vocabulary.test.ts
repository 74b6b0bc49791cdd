import { describe, expect, it } from "vitest"
import { RELEASES, bdd, tryBdd } from "../../../support/bdd.ts"
import { fixtureRows } from "../../../support/fixtures.ts"
import { lintAll, runFolders, withoutPython } from "../../../support/python.ts"
import { AWKWARD } from "./awkwardFeatures.ts"

const CASES = [...fixtureRows("gherkin-forms"), ...Object.entries(AWKWARD).map(([id, row]) => ({ id, ...row }))]
const feature = (...steps) => `Feature: F\n  Scenario: S\n${steps.map((step) => `    ${step}\n`).join("")}`
const PLAIN = feature("Given the function f", "When called with 1", "Then the result should be 2")

describe.skipIf(withoutPython)("under real pytest", () => {
  it.each([
    ["8.1", false],
    ["9.0", false],
    ["8.1", true]
  ])("pytest-bdd %s passes correct code and finds each bug (Green Agent: %s)", async (release, greenAgent) => {
    const suites = await Promise.all(CASES.map(({ spec }) => bdd(spec, { greenAgent })))
    const folders = CASES.flatMap((row, index) =>
      ["correct", "buggy"].map((name) => ({
        "test.py": suites[index].tests,
        ...(greenAgent ? { [`${name}.py`]: row[name] } : { "solution.py": row[name], "spec.feature": row.spec })
      }))
    )
    const results = await runFolders(folders, RELEASES[release])
    for (const [index, { id, runs = 1, function: isShared }] of CASES.entries()) {
      const [correct, buggy] = results.slice(2 * index)
      expect.soft(correct.failures, id).toEqual([])
      if (isShared) expect.soft(correct.passed, id).toBeGreaterThan(0)
      else expect.soft(correct.passed, id).toBe(runs)
      expect.soft(buggy.failures, id).not.toEqual([])
    }
    expect(await lintAll(suites.map(({ tests }) => tests))).toBe("")
  })
})

it.each(Object.entries(AWKWARD))(
  "warns only of what it changed: %s",
  async (_, { spec, warns = [], plain = false }) => {
    const { tests, codes } = await bdd(spec)
    expect(codes).toEqual(warns)
    expect(tests.includes("scenarios('spec.feature')")).toBe(plain)
  }
)

it("writes a file that a person would", async () => {
  await expect((await bdd(PLAIN)).tests).toMatchFileSnapshot("golden/vocabulary.py.txt")
})

it("gives the same file for CRLF, and asks no model under witnessed", async () => {
  const { tests, prompts } = await bdd(PLAIN.replaceAll("\n", "\r\n"), { strategy: "witnessed" })
  expect(tests).toBe((await bdd(PLAIN)).tests)
  expect(prompts).toEqual([])
})

it("points at the given feature file and module", async () => {
  const { tests } = await bdd(PLAIN, { featurePath: "../it's/f.feature", module: "shop.cart" })
  expect(tests).toContain(`scenarios("../it's/f.feature")`)
  expect(tests).toContain("from shop.cart import f\n")
})

it("narrows a feature to a scenario or a function", async () => {
  const spec = `${PLAIN}  Scenario: Other\n    Given the function g\n    When called with 1\n    Then it should raise KeyError\n`
  expect((await bdd(spec, { only: ["g"] })).tests).not.toContain("Scenario: S")
  expect((await bdd(spec, { only: ["S"] })).tests).not.toContain("KeyError")
  expect((await tryBdd(spec, { only: ["h"] })).error?.message).toContain('named "h"')
})

const call = (args) => feature("Given the function f", `When called with ${args}`, "Then the result should be 2")
const examples = (...tables) => `${call("<a>, <b>")}${tables.map((table) => `    Examples:\n${table}\n`).join("")}`

it.each([
  ["def f(x): ...", 'Line 1: no "Feature:"'],
  ["Feature: F\n  Nothing yet.", "Line 1: the feature has no scenario"],
  ["Feature: F\n  Scenario: S\n", 'Line 2: the scenario "S" has no steps'],
  [`# language: xx\n${PLAIN}`, 'Line 1: Gherkin has no language "xx"'],
  [`${PLAIN}${PLAIN}`, "Line 6: a second feature"],
  [`\`\`\`\n${PLAIN}\`\`\`\n\`\`\`\n${PLAIN}\`\`\``, "Line 9: a second feature"],
  [`${PLAIN}\n    Adn the result should be 2`, 'Line 7: "Adn the result should be 2" is not Gherkin'],
  [`${PLAIN}      """\n`, "ends inside a docstring"],
  [`${PLAIN}      | a |\n      """\n      """\n`, "Line 5: pytest-bdd 8.1 takes a table or a docstring"],
  [PLAIN.replace("Given", "given"), 'Line 3: Gherkin reads "given the function f" as description'],
  [PLAIN.replace("Scenario:", "Scenario") + PLAIN.slice(11), 'Line 2: Gherkin reads "Scenario S" as description'],
  [feature("Given the function f", "When called with 1"), 'Line 2: the scenario "S" checks nothing'],
  [feature("Given a cart", "When I pay"), 'Line 2: the scenario "S" checks nothing'],
  [feature("When called with 1", "Then the result should be 2"), '"When called with 1" (line 3) has no function'],
  [feature("Given the function f", "Then the result should be 2"), "(line 4) has no result to check"],
  [`${PLAIN}    And it should raise KeyError`, "(line 6) has no call to check"],
  [`${PLAIN}    And it is fast`, 'The step "And it is fast" (line 6) cannot be bound without a model'],
  [call("__import__('os').getcwd()"), "is not a list of Python literals"],
  [call("2024-11-12"), "is not a list of Python literals"],
  [call("1,000"), "is not a list of Python literals"],
  [call("“a”"), "is not a list of Python literals"],
  [PLAIN.replace("be 2", "be 1,500"), '"1,500" is not a Python literal'],
  [examples("| a | b |\n| 1 | 2 |", "| a |\n| 1 |"), 'Line 9: these Examples lack the column "b"'],
  [examples("| a | a |\n| 1 | 2 |"), 'two columns named "a"'],
  [examples("| a | b |\n| 1 |"), "Line 8: inconsistent cell count"],
  [examples(`| a | b |\n| 1${" ".repeat(600)}1 | 2 |`), "Line 8: a table row has over 500 spaces"]
])("refuses %j", async (spec, message) => {
  const { error } = await tryBdd(spec)
  expect(error?._tag).toBe("InvalidSpec")
  expect(error?.message).toContain(message)
})

it("refuses an outline that expands past the limit", async () => {
  const spec = `${PLAIN}${"    And the result should be 2\n".repeat(1000)}    Examples:\n${"|1|\n".repeat(10_000)}`
  expect((await tryBdd(spec)).error?._tag).toBe("TooLarge")
})
