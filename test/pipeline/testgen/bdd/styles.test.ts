// One correct step file, in the many ways that models write it. Each must be served, and must work.
import { describe, expect, it } from "vitest"
import { bdd, tryBdd } from "../../../support/bdd.ts"
import { fenced } from "../../../support/generator.ts"
import { lintAll, runFolders, withoutPython } from "../../../support/python.ts"

const SPEC = `Feature: Accounts
  class Account(balance: int), with the attribute balance
  Account.withdraw(amount: int) -> None, raises Refused
  Scenario: Enough
    Given the balance is 100
    When I withdraw 25
    Then the balance is 75
  Scenario: Too little
    Given the balance is 20
    When I withdraw 21
    Then the withdrawal is refused
    But the balance is 20
`
const CORRECT = `class Refused(Exception): ...
class Account:
    def __init__(self, balance): self.balance = balance
    def withdraw(self, amount):
        if amount > self.balance: raise Refused
        self.balance -= amount
`
const IMPORT = "from solution import Account, Refused"
const HEAD = `import pytest\nfrom pytest_bdd import scenarios, given, when, then, parsers\n${IMPORT}\nscenarios("a.feature")\n`
const steps = (fixture: string, account: string, error: string) => `
@given(parsers.parse("the balance is {n:d}"))
def opened(${fixture}n):
    ${account} = Account(n)
@when(parsers.parse("I withdraw {n:d}"))
def taken(${fixture}n):
    try:
        ${account}.withdraw(n)
    except Refused as error:
        ${error} = error
@then(parsers.parse("the balance is {n:d}"))
def left(${fixture}n):
    assert ${account}.balance == n
@then("the withdrawal is refused")
def refused(${fixture}):
    assert isinstance(${error}, Refused)
`
const PLAIN = `${HEAD}@pytest.fixture\ndef ctx():\n    return {}\n${steps("ctx, ", 'ctx["a"]', 'ctx["e"]')}`
const UNTYPED = PLAIN.replaceAll("{n:d}", "{n}")

const STYLES = {
  "a dataclass": `${HEAD}from dataclasses import dataclass\n@dataclass\nclass World:\n    a: object = None\n@pytest.fixture\ndef world():\n    return World()\n${steps("world: World, ", "world.a", "world.e")}`,
  "a global dictionary": `${HEAD}state = {}\n${steps("", 'state["a"]', 'state["e"]')}`,
  "a class named like a test": `${HEAD}class TestContext:\n    def __init__(self):\n        self.e = None\n@pytest.fixture\ndef world():\n    return TestContext()\n${steps("world, ", "world.a", "world.e")}`,
  "a type with a pattern": `import parse\n@parse.with_pattern("[0-9]+")\ndef whole(text):\n    return int(text)\n${PLAIN.replaceAll('parse("the balance is {n:d}")', 'cfparse("the balance is {n:Sum}", {"Sum": whole})')}`,
  "state on pytest": HEAD + steps("", "pytest.account", "pytest.error"),
  "a star import": PLAIN.replace(IMPORT, "from solution import *"),
  "the module under an alias": PLAIN.replace(IMPORT, "import solution as sut").replace(/Account|Refused/g, "sut.$&"),
  "an import with a fallback": PLAIN.replace(
    IMPORT,
    `try:\n    ${IMPORT}\nexcept ImportError:\n    from bank import Account`
  ),
  "a changed sys.path": `import os, sys\nsys.path.insert(0, os.path.dirname(__file__))\n${PLAIN}`,
  "one name for every step": PLAIN.replace(/def (?:opened|taken|left|refused)/g, "def step_impl"),
  "a type of its own": PLAIN.replaceAll(
    'parse("the balance is {n:d}")',
    'cfparse("the balance is {n:Sum}", {"Sum": int})'
  ),
  "the error raised again": PLAIN.replace(
    /assert isinstance.*/,
    'with pytest.raises(Refused):\n        raise ctx["e"]'
  ),
  "numbers left as text": UNTYPED,
  "numbers that are only annotated": UNTYPED.replaceAll("ctx, n)", "ctx, n: int)"),
  "numbers that the body reads": `import ast\n${UNTYPED.replace(/(?<=\(|== )n\b/g, "ast.literal_eval(n)")}`,
  "a number compared as text": UNTYPED.replace('ctx["a"].balance ==', 'str(ctx["a"].balance) ==')
}

describe.skipIf(withoutPython)("under real pytest", () => {
  it("every style passes correct code, finds the bug and is clean", async () => {
    const suites = await Promise.all(Object.values(STYLES).map((code) => bdd(SPEC, { replies: [fenced(code)] })))
    const results = await runFolders(
      suites.flatMap(({ tests }) =>
        [CORRECT, CORRECT.replace("-=", "+=")].map((code) => ({
          "test.py": tests,
          "solution.py": code,
          "spec.feature": SPEC
        }))
      )
    )
    for (const [index, name] of Object.keys(STYLES).entries()) {
      expect.soft(results[2 * index], name).toEqual({ passed: 2, failures: [] })
      expect.soft(results[2 * index + 1].failures, name).toHaveLength(1)
    }
    expect(await lintAll(suites.map(({ tests }) => tests))).toBe("")
  })
})

const failuresOf = async (spec: string, reply: string | undefined, ...modules: Array<string>) => {
  const { tests } = await bdd(spec, { replies: reply === undefined ? [] : [fenced(reply)] })
  const results = await runFolders(
    modules.map((code) => ({ "test.py": tests, "solution.py": code, "spec.feature": spec }))
  )
  expect(results[0].passed).toBeGreaterThan(0)
  return results.map(({ failures }) => failures.length)
}

describe.skipIf(withoutPython)("the verdict on correct and on wrong code", () => {
  it("does not rest on an error that an earlier scenario left in a global", async () => {
    const spec = `${SPEC}  Scenario: Empty\n    Given the balance is 0\n    When I withdraw 1\n    Then the withdrawal is refused\n`
    const wrong = CORRECT.replace("> self.balance", "> self.balance > 0")
    expect(await failuresOf(spec, STYLES["a global dictionary"], CORRECT, wrong)).toEqual([0, 1])
  })

  it("allows a check for no error where no step catches one", async () => {
    const reply = `${IMPORT}
def given_the_balance_is(context, balance):
    context.account = Account(balance)
def when_i_withdraw(context, number):
    context.account.withdraw(number)
def then_the_balance_is(context, balance):
    assert context.error is None
    assert context.account.balance == balance`
    const spec = SPEC.slice(0, SPEC.indexOf("  Scenario: Too little"))
    expect(await failuresOf(spec, reply, CORRECT, CORRECT.replace("-=", "+="))).toEqual([0, 1])
  })

  it.each([
    'assert getattr(context, "error", None) is not None',
    'assert hasattr(context, "error")',
    'if context.error:\n        return\n    pytest.fail("accepted")',
    "assert failed(context)\ndef failed(context):\n    return context.error is not None"
  ])("lets prose check the error of a vocabulary call: %s", async (body) => {
    const spec = "Feature: F\n  Scenario: S\n    Given the function f\n    When called with 0\n    Then it objects\n"
    const reply = `def then_it_objects(context):\n    ${body}`
    expect(await failuresOf(spec, reply, "def f(x): return 1 / x", "def f(x): return x")).toEqual([0, 1])
  })

  it("allows a rounded result half of its last decimal", async () => {
    const spec = `Feature: F
  Scenario Outline: S
    Given the function f
    When called with <x>
    Then the result should be <y>
    Examples:
      | x      | y        |
      | 3      | 0.33333  |
      | 81     | 0.012346 |
      | 100000 | 0.00001  |
`
    const modules = ["1 / x", "1 / x + 4e-6"].map((value) => `def f(x): return ${value}`)
    expect(await failuresOf(spec, undefined, ...modules)).toEqual([0, 3])
  })

  it("keeps an escaped quote inside its text, and a path's last backslash too", async () => {
    const spec = String.raw`Feature: F
  Scenario: S
    When I join "a \" b \" c" to "d"
    Then there are 12 characters
    When I join "C:\a\" to "D:\b\"
    Then there are 10 characters
`
    const reply = `from solution import join
def when_i_join_to(context, text, to_text):
    context.result = join(text, to_text)
def then_there_are_characters(context, characters):
    assert len(context.result) == characters`
    expect(await failuresOf(spec, reply, "def join(a, b): return a + b", "def join(a, b): return a")).toEqual([0, 1])
  })
})

it.each([
  ['ctx["a"].balance == n', "has no assert before a comparison"],
  ['assert ctx["a"].balance, n', "uses n only as the message of an assert"]
])("refuses the slip %s", async (slip, reason) => {
  const { error } = await tryBdd(SPEC, { replies: [fenced(PLAIN.replace('assert ctx["a"].balance == n', slip))] })
  expect(error?.message).toContain(reason)
})

it("leaves digits as text where the interface takes text", async () => {
  const { tests } = await bdd(SPEC.replaceAll(": int", ": str"), { replies: [fenced(UNTYPED)] })
  expect(tests).not.toContain("converters")
})
