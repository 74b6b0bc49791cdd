// One correct step file, in the many ways that models write it. Each must be served, and must work.
import { describe, expect, it } from "vitest"
import { bdd, fenced } from "../../../support/bdd.ts"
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

it("leaves digits as text where the interface takes text", async () => {
  const { tests } = await bdd(SPEC.replace("amount: int", "amount: str"), { replies: [fenced(UNTYPED)] })
  expect(tests).not.toContain("converters")
})
