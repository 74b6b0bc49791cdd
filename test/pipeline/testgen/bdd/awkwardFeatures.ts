// Features in the call vocabulary. Each passes `runs` tests on `correct`, and fails on `buggy`.
const r = String.raw

const scenario = (name: string, args: string, result: string, fn = "f") =>
  `  Scenario: ${name}\n    Given the function ${fn}\n    When called with ${args}\n    Then the result should be ${result}\n`
const outline = (args: string, result: string, ...rows: Array<string>) =>
  `Feature: F\n  Scenario Outline: O\n    Given the function f\n    When called with ${args}\n` +
  `    Then the result should be ${result}\n    Examples:\n${rows.map((row) => `      ${row}\n`).join("")}`

const double = { correct: "def f(x):\n    return x * 2\n", buggy: "def f(x):\n    return x * 3\n" }
const length = { correct: "def f(x):\n    return len(x)\n", buggy: "def f(x):\n    return len(x) + 1\n" }
const PLAIN = `Feature: F\n${scenario("One", "1", "2")}`

interface Awkward {
  spec: string
  correct: string
  buggy: string
  runs?: number
  warns?: Array<string>
  /** The step file must run the user's own file. */
  plain?: boolean
}

export const AWKWARD: Record<string, Awkward> = {
  "a fence with prose around it": {
    ...double,
    spec: `Please test this:\n\n\`\`\`gherkin\n@fast\n${PLAIN}\`\`\`\n\nThanks! When you can.`,
    warns: ["feature_copied"]
  },
  "prose around it, with no fence": {
    ...double,
    spec: `Here is the feature.\n\n${PLAIN}\nLet me know if anything is unclear.\n`,
    warns: ["text_ignored"]
  },
  "a Decimal result": {
    spec: `Feature: F\n${scenario("Tenth", "1", "0.1")}`,
    plain: true,
    correct: "from decimal import Decimal\ndef f(x):\n    return Decimal(x) / 10\n",
    buggy: "from decimal import Decimal\ndef f(x):\n    return Decimal(x) / 11\n"
  },
  "a tiny result": {
    spec: `Feature: F\n${scenario("Femto", "1", "1e-15")}`,
    plain: true,
    correct: "def f(x):\n    return x / 10**15\n",
    buggy: "def f(x):\n    return 0.0\n"
  },
  "no Feature line": { ...double, spec: scenario("One", "1", "2"), warns: ["feature_copied"] },
  "no Feature line, in German": {
    ...double,
    spec: "# language: de\nSzenario: Eins\n  Angenommen the function f\n  Wenn called with 1\n  Dann the result should be 2",
    warns: ["feature_copied"]
  },
  "tabs and CR line ends": { ...double, spec: PLAIN.replaceAll("  ", "\t").replaceAll("\n", "\r"), plain: true },
  "no-break spaces": {
    ...double,
    spec: PLAIN.replaceAll("  ", "\u00a0\u00a0").replace("When ", "When\u00a0"),
    warns: ["feature_copied"]
  },
  "only stars": { ...double, spec: PLAIN.replace(/Given|When|Then/g, "*"), warns: ["opening_step"] },
  "a star after the first step": { ...double, spec: PLAIN.replace(/When|Then/g, "*"), plain: true },
  "a scenario that opens with And after its background": {
    ...double,
    spec: "Feature: F\n Background:\n  * the function f\n Scenario: S\n  And called with 2\n  But the result should be 4\n",
    warns: ["opening_step", "opening_step"]
  },
  "one name in two rules, and two with no name": {
    correct: double.correct,
    buggy: "def f(x):\n    return 0 if x == 1 else x * 2\n",
    spec: `Feature: F\n Rule: A\n${scenario("S", "1", "2")}${scenario("", "3", "6")}${scenario("S (2)", "5", "10")} Rule: B\n${scenario("S", "2", "4")}${scenario("", "4", "8")}`,
    runs: 5,
    warns: ["duplicate_scenario", "duplicate_scenario"]
  },
  "names that differ only in punctuation": {
    ...double,
    spec: `Feature: F\n${scenario("x > 0", "1", "2")}${scenario("x < 0", "-1", "-2")}${scenario("日本", "2", "4")}`,
    runs: 3,
    plain: true
  },
  "tags that pytest forbids as marks": {
    ...double,
    spec: `@_internal\nFeature: F\n  @parametrize @ok\n${scenario("One", "1", "2")}`,
    warns: ["tag_renamed", "tag_renamed"]
  },
  "a skipped scenario": {
    ...double,
    spec: `${PLAIN}  @skip\n${scenario("Later", "1", "99")}`,
    warns: ["scenario_skipped"],
    plain: true
  },
  "a comment inside a description": {
    ...double,
    spec: `Feature: F\n  Doubles.\n  # a remark\n  Always.\n${scenario("One", "1", "2")}`,
    warns: ["comment_dropped"]
  },
  "an empty scenario and an outline without rows": {
    ...double,
    spec: `${outline("<a>", "<b>", "| a | b |")}  @todo\n  Scenario: Later\n${scenario("One", "1", "2")}`,
    warns: ["scenario_empty", "scenario_empty"]
  },
  "a < before a placeholder": {
    correct: "def f(op, a):\n    return f'{op}{a}'\n",
    buggy: "def f(op, a):\n    return op\n",
    spec: outline("'<', <a>", "'<<a>'", "| a |", "| 1 |", "| 2 |"),
    runs: 2,
    warns: ["angle_bracket"]
  },
  "markup beside a placeholder": {
    correct: "def f(x):\n    return f'<b>{x}</b>'\n",
    buggy: "def f(x):\n    return x\n",
    spec: outline("'<text>'", "'<b><text></b>'", "| text |", "| hi |", "| <text> |"),
    runs: 2,
    plain: true
  },
  "backslashes, pipes and line breaks in cells": {
    ...length,
    spec: outline("<s>", "<n>", "| s | n |", r`| 'a\tb' | 3 |`, r`| 'a\|b' | 3 |`, r`| 'a\nb' | 3 |`, r`| r'\d' | 2 |`),
    runs: 4,
    plain: true
  },
  "a doubled backslash in a cell": {
    ...length,
    spec: outline("<s>", "<n>", "| s | n |", r`| 'a\\\\n' | 3 |`),
    warns: ["escaped_backslash"],
    plain: true
  },
  "an empty cell as the whole argument list": {
    correct: "def f(x=5):\n    return x\n",
    buggy: "def f(x=0):\n    return x\n",
    spec: outline("<a>", "<b>", "| a | b |", "|   | 5 |", "| 1 | 1 |", "| no arguments | 5 |", "| x=2 | 2 |"),
    runs: 4,
    plain: true
  },
  "a placeholder in the background, and a function in a cell": {
    correct: "def f(x):\n    return x\ndef g(x):\n    return -x\n",
    buggy: "def f(x):\n    return x\ng = f\n",
    spec: "Feature: F\n Background:\n  Given the function <fn>\n Scenario Outline: O\n  When called with 1\n  Then the result should be <r>\n  Examples:\n   | fn | r |\n   | f | 1 |\n   | `g` | -1 |\n",
    runs: 2,
    plain: true
  },
  "floats at any depth": {
    correct: "def f(x):\n    return {'a': [(x + 0.2, 'x')], 'b': 12345.67}\n",
    buggy: "def f(x):\n    return {'a': [(x + 0.2, 'x')], 'b': 12345.68}\n",
    spec: `Feature: F\n${scenario("One", "0.1", "{'a': [(0.3, 'x')], 'b': 12345.67}")}`,
    plain: true
  },
  "a result that its writer rounded": {
    correct: "def f(x):\n    return x / 3\n",
    buggy: "def f(x):\n    return x / 3.001\n",
    spec: `Feature: F\n${scenario("One", "1", "0.333333")}${scenario("Two", "2", "0.6666667")}`,
    runs: 2,
    plain: true
  },
  "a class method, and an exception in backticks": {
    correct: "class Money:\n    parse = staticmethod(int)\n",
    buggy: "class Money:\n    parse = staticmethod(len)\n",
    spec: "Feature: F\n Scenario: S\n  Given the function Money.parse\n  When called with 'x'\n  Then it should raise `ValueError`\n",
    plain: true
  },
  "the whole outcome in a cell, under a column named like a fixture": {
    correct: "def f(x):\n    return 1 / x\n",
    buggy: "def f(x):\n    return x and 1 / x\n",
    spec: "Feature: F\n Scenario Template: S\n  Given the function f\n  When called with <request>\n  Then <what happens>\n  Scenarios:\n   | request | what happens |\n   | 2 | the result should be 0.5 |\n   | 0 | it should raise ZeroDivisionError |\n",
    runs: 2,
    plain: true
  },
  "a description that starts like a step": {
    ...double,
    spec: `Feature: f\n  Given a number, it returns\n\n${scenario("One", "1", "2")}`,
    plain: true
  },
  "a list is not a tuple": {
    correct: "def f(x):\n    return x, 0.5\n",
    buggy: "def f(x):\n    return [x, 0.5]\n",
    spec: `Feature: F\n${scenario("One", "1", "1, 0.5")}`,
    plain: true
  },
  "arithmetic, JSON words and infinities": {
    correct: "def f(*args):\n    return list(args)\n",
    buggy: "def f(*args):\n    return list(args[1:])\n",
    spec: `Feature: F\n${scenario("One", "2**10, 'ab' * 2, {'k': null}, float('-inf'), nan  # why", "[1024, 'abab', {'k': None}, -inf, nan]")}${scenario("Two", "true, set(), 1+2j", "[True, set(), 1+2j]")}`,
    runs: 2,
    plain: true
  },
  "an exception of the module's own, a base class and an alias": {
    correct:
      "import json\nclass Refused(KeyError): ...\ndef f(x):\n    if x == 1: raise Refused\n    if x == 2: raise OSError\n    json.loads('')\n",
    buggy: "def f(x):\n    raise KeyError\n",
    spec: "Feature: F\n Scenario: S\n  Given the function f\n  When called with 1\n  Then it should raise Refused\n  And it should raise a LookupError\n  When called with 2\n  Then it should raise IOError\n  When called with 3\n  Then it should raise json.JSONDecodeError\n",
    plain: true
  },
  "an exception that no step asks about": {
    correct: "def f(x):\n    return 1 / x\n",
    buggy: "def f(x):\n    return 1 / (x % 7)\n",
    spec: "Feature: F\n Scenario: S\n  Given the function f\n  When called with 7\n  And called with 0\n  Then it should raise ZeroDivisionError\n",
    plain: true
  },
  "an exception in the last call": {
    correct: "def f(x):\n    return 1 / x\n",
    buggy: "def f(x):\n    return 1 / (x % 7)\n",
    spec: "Feature: F\n Scenario: S\n  Given the function f\n  When called with 0\n  Then it should raise ZeroDivisionError\n  And called with 7\n",
    plain: true
  },
  SystemExit: {
    correct: "def f():\n    raise SystemExit(2)\n",
    buggy: "def f():\n    return 2\n",
    spec: "Feature: F\n Scenario: S\n  Given The function f()\n  When called with no arguments\n  Then it should raise SystemExit\n",
    plain: true
  },
  "functions whose names pytest or the file would take": {
    correct: "def test_it(x):\n    return x\nwhen = context = isinstance = setup_module = test_it\n",
    buggy: "def test_it(x):\n    return -x\nwhen = context = isinstance = setup_module = test_it\n",
    spec: `Feature: F\n${["test_it", "when", "context", "isinstance", "setup_module"].map((name) => scenario(name, "1.5", "1.5", name)).join("")}`,
    runs: 5,
    plain: true
  },
  "an async function": {
    correct: `async ${double.correct}`,
    buggy: `async ${double.buggy}`,
    spec: `Feature: F\n  f is async.\n${scenario("One", "1", "2")}`,
    plain: true
  },
  "text that would end a Python string or hide in one": {
    ...length,
    spec: `\ufeffFeature: """ ''' \\ "\n  \u202e """""; raise SystemExit; """ \\\n${scenario("One", r`"\"\"\"'''\\"`, "7")}${scenario("Two", "'é\u200b🙂'", "3")}  # "`,
    runs: 2,
    warns: ["feature_copied"]
  },
  "Japanese keywords": {
    ...double,
    spec: "# language: ja\n機能: 二倍\n  シナリオ: 一\n    前提the function f\n    もしcalled with 1\n    ならばthe result should be 2\n",
    plain: true
  },
  "a Slovak keyword that starts with another": {
    ...double,
    spec: "# language: sk\nFunkcia: F\n  Scenario: opis\n  Scenár: S\n    Pokiaľ the function f\n    A tiež called with 1\n    Tak the result should be 2\n",
    warns: ["keywords_translated"]
  },
  "a Turkish keyword that is newer than pytest-bdd 8.1": {
    ...double,
    spec: "# language: tr\nÖzellik: F\n  Senaryo taslağı: S\n    * the function f\n    Eğer called with <a>\n    O zaman the result should be 2\n    Değerler:\n      | a |\n      | 1 |\n",
    warns: ["opening_step", "keywords_translated"]
  }
}
