// The BDD track's own work, without a model: how its time grows with the feature, for plain and for hostile ones.
import { tryBdd } from "../test/support/bdd.ts"
import { fenced } from "../test/support/generator.ts"

const repeat = (count: number, line: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => line(index)).join("")
const steps = (args: string, result = "1") =>
  `Given the function f\nWhen called with ${args}\nThen the result should be ${result}\n`
const PLAIN = `Feature: F\nScenario: S\n${steps("1")}`
const PROSE = 'Feature: f(x)\nScenario Outline: S\nWhen I send "<a>" to 5\nThen I get <a>\nExamples:\n|a|\n'
const BODIES = fenced(
  "def when_i_send_to(context, a, to_number):\n    context.got = f(a)\ndef then_i_get(context, a):\n    assert context.got == a"
)

/** Each gives a feature of about `size` characters. */
const SHAPES: Record<string, (size: number) => string> = {
  scenarios: (size) => `Feature: F\n${repeat(size / 90, (index) => `Scenario: ${index}\n${steps(`${index}`)}`)}`,
  "scenarios of one name": (size) => `Feature: F\n${repeat(size / 90, () => `Scenario: S\n${steps("1")}`)}`,
  "rows of an outline": (size) =>
    `Feature: F\nScenario Outline: S\n${steps("<a>")}Examples:\n|a|\n${repeat(size / 10, (index) => `|${index}|\n`)}`,
  "rows in prose": (size) => PROSE + repeat(size / 50, (index) => `|${"w".repeat(40)}${index}|\n`),
  "one long value": (size) => `Feature: F\nScenario: S\n${steps(`[${"1, ".repeat(size / 3)}]`)}`,
  "many functions": (size) =>
    `Feature: F\n${repeat(size / 90, (index) => `Scenario: ${index}\n${steps("1").replace(" f\n", ` f${index}\n`)}`)}`,
  "a long background": (size) =>
    `Feature: F\nBackground:\n${"* the function f\n".repeat(size / 34)}${repeat(size / 180, (index) => `Scenario: ${index}\n${steps("1")}`)}`,
  "tag lines": (size) => `${PLAIN}${"@a\n".repeat(size / 3)}Scenario: T\n${steps("1")}`,
  "blank lines": (size) => "\n".repeat(size / 2) + PLAIN + "\n".repeat(size / 2),
  "spaces in a step": (size) => PLAIN.replace("with ", `with ${" ".repeat(size)}`),
  "wide cells": (size) => `${PLAIN}Examples:\n|a|\n${`|1${" ".repeat(499)}1|\n`.repeat(size / 500)}`,
  "many columns": (size) =>
    `${PLAIN}Examples:\n${repeat(size / 10, (index) => `|${index}`)}|\n${"|1".repeat(size / 10)}|\n`,
  "open quotes": (size) => `${PROSE}|1|\nScenario: T\nThen ${"“ ".repeat(size / 2)}`,
  "open lists": (size) => `${PROSE}|1|\nScenario: T\nThen ${`[[1, "[[2", '[3', `.repeat(size / 18)}`,
  "numbers in a step": (size) => `${PROSE}|1|\nScenario: T\nThen ${"1 ".repeat(size / 2)}`,
  "angle brackets": (size) =>
    `Feature: F\nScenario Outline: S\n${steps(`'${"<".repeat(size)}<a>'`)}Examples:\n|a|\n|1|\n`,
  backslashes: (size) => `${PLAIN}Examples:\n|a|\n|${"\\".repeat(size)}|\n`
}

const COUNTER = "Feature: f(x)\nScenario: S\nWhen I send 1\nThen I get 1\n"
const file = (more: string, pattern = "I get {n:d}") =>
  fenced(
    `@when("I send 1", target_fixture="got")\ndef send():\n    return f(1)\n` +
      `@then(parsers.parse("${pattern}"))\ndef get(got, n):\n    assert got == n\n${more}`
  )

/** Each gives a model's reply of about `size` characters. */
const REPLIES: Record<string, (size: number) => string> = {
  "reply: assertions": (size) => file("    assert got\n".repeat(size / 15)),
  "reply: helpers": (size) =>
    file(`    h0()\n${repeat(size / 30, (index) => `def h${index}():\n    h${index + 1}()\n`)}`),
  "reply: unused steps": (size) =>
    file(repeat(size / 40, (index) => `@given("s${index}")\ndef s${index}():\n    f(1)\n`)),
  "reply: fields in a pattern": (size) => file("", "{}".repeat(size / 20)),
  "reply: braces in a pattern": (size) => file("", "{a:".repeat(size / 3))
}

const timed = async (spec: string, reply = BODIES) => {
  const before = process.cpuUsage()
  const { error } = await tryBdd(spec, { replies: [reply], greenAgent: true })
  const { user, system } = process.cpuUsage(before)
  return { millis: (user + system) / 1000, outcome: error?._tag ?? "a file" }
}

export const run = async () => {
  const rows = {}
  const cases = [
    ...Object.entries(SHAPES).map(([name, shape]) => ({ name, at: (size: number) => timed(shape(size)) })),
    ...Object.entries(REPLIES).map(([name, reply]) => ({ name, at: (size: number) => timed(COUNTER, reply(size)) }))
  ]
  for (const { name, at } of cases) {
    await at(9_000)
    const [small, large] = [await at(9_000), await at(90_000)]
    rows[name] = {
      "CPU ms at 9,000 characters": Math.round(small.millis),
      "at 90,000": Math.round(large.millis),
      ratio: Number((large.millis / small.millis).toFixed(1)),
      outcome: large.outcome
    }
  }
  console.table(rows)
}
