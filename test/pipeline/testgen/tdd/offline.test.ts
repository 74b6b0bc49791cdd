import { describe, expect, it } from "vitest"
import { fixtureRows } from "../../../support/fixtures.ts"
import { generated, refused } from "../../../support/generator.ts"
import { lintAll, runFolders, withoutPython } from "../../../support/python.ts"

const SPEC = `from math import pi


def area(radius: float) -> float:
    """The area of a circle.

    >>> area(0)
    0.0
    >>> area(-1)
    Traceback (most recent call last):
        ...
    ValueError: négatif

    Also, area(1) == pi.
    """
`

it.skipIf(withoutPython)("writes files that pass on correct code, find the bug and pass Ruff", async () => {
  const rows = fixtureRows("spec-forms")
  const files = await Promise.all(rows.map(async ({ spec }) => (await generated(spec)).tests))
  const failing = async (kind: string) => {
    const runs = await runFolders(rows.map((row, index) => ({ "test.py": files[index], "solution.py": row[kind] })))
    return rows.filter((_, index) => runs[index].failures.length > 0 || runs[index].passed === 0).map(({ id }) => id)
  }
  expect(await failing("correct")).toEqual([])
  expect(await failing("buggy")).toEqual(rows.map(({ id }) => id))
  expect(await lintAll(files)).toBe("")
})

it("writes a plain file, and spends nothing", async () => {
  const { tests, metadata } = await generated(SPEC, { module: "shapes.circle" })
  await expect(tests).toMatchFileSnapshot("golden/offline.py.txt")
  expect(metadata).toMatchObject({ track: "tdd", strategy: "offline", model: null, token_count: 0 })
})

it.each([
  ["a BOM", `\uFEFF${SPEC}`],
  ["CRLF", SPEC.replaceAll("\n", "\r\n")],
  ["CR", SPEC.replaceAll("\n", "\r")],
  ["tabs", SPEC.replaceAll("    ", "\t")],
  ["trailing spaces", SPEC.replaceAll("\n", "  \n")],
  ["no last line end", SPEC.trimEnd()],
  ["an indent", SPEC.replace(/^/gm, "    ")],
  ["a fence", `\`\`\`python\n${SPEC}\`\`\``],
  ["prose", `Here's the function (don't rename it):\n\n${SPEC}\nThanks, that's all!`],
  ["prose and a fence", `# Task\n\nWrite this:\n\n  ~~~py\n${SPEC.replace(/^/gm, "  ")}~~~\n\nThanks!`]
])("gives the same file for a spec with %s", async (_, spec) => {
  expect((await generated(spec)).tests).toBe((await generated(SPEC)).tests)
})

it.skipIf(withoutPython)(
  "runs an inner class's doctests, and takes no bare call there for the outer class's",
  async () => {
    const module = `class Tree:
    def size(self):
        return 0

    class Node:
        """
        >>> Tree.Node().size()
        1
        """

        def size(self):
            """size() == 1

            >>> Tree.Node().size() + Tree().size()
            1
            """
            return 1
`
    const { tests } = await generated(module)
    const [correct, buggy] = await runFolders(
      [module, module.replace("return 1", "return 2")].map((code) => ({ "test.py": tests, "solution.py": code }))
    )
    expect([correct.passed, correct.failures.length, buggy.failures.length]).toEqual([2, 0, 2])
  }
)

it.skipIf(withoutPython)("agrees with doctest on a finished module's own reprs and printing", async () => {
  const module = `class Pair:
    """
    >>> Pair()
    (1, 2)
    """
    def __repr__(self):
        return "(1, 2)"

def _say(x):
    print(x)

def double(x):
    """
    >>> double(2)
    4
    """
    _say(x * 2)

def quote(x):
    """Print the repr.

    >>> quote("a")
    'a'
    """
    print(repr(x))
`
  const { tests } = await generated(module)
  const broken = module.replace('"(1, 2)"', '"(2, 1)"').replace("x * 2", "x").replace("repr(x)", "x")
  const runs = await runFolders([module, broken].map((source) => ({ "test.py": tests, "solution.py": source })))
  expect(runs.map(({ passed }) => passed)).toEqual([3, 0])
})

describe("the targets", () => {
  const targetsOf = async (spec: string, only?: Array<string>) =>
    /^from solution import (.*)/m.exec((await generated(spec, { placement: { only } })).tests)?.[1]
  const define = (name: string, body = "") => `def ${name}(x):\n    """${name}(1) == 1"""\n    ${body}\n`

  it.each([
    ["have no body", define("a") + define("b", "return x") + define("c", "raise NotImplementedError"), "a, c"],
    ["are public in a finished module", define("a", "return x") + define("_b", "return x"), "a"],
    ["follow __all__", `__all__ = ["b"]\n${define("a", "return x")}${define("b", "return x")}`, "b"],
    [
      "are not overloads",
      `@overload\ndef a(x: int): ...\n${define("a", "return x")}${define("b", "return x")}`,
      "a, b"
    ],
    ["are not a Protocol's methods", `class P(Protocol):\n    def m(self): ...\n${define("a", "return x")}`, "a"],
    ["are not abstract", `class P(ABC):\n    @abstractmethod\n    def m(self): ...\n${define("a", "return x")}`, "a"],
    [
      "are not stand-ins for an import",
      `try:\n    from c import lock\nexcept ImportError:\n    def lock(): pass\n${define("a", "return x")}`,
      "a"
    ],
    [
      "are not unsupported methods",
      `class C:\n    def m(self): return 1\n    def n(self): return 2\n    def sort(self): raise NotImplementedError\n${define("a", "return x")}`,
      "a"
    ],
    [
      "are not a bare hook beside doctests",
      'def a(x):\n    """\n    >>> a(1)\n    1\n    """\n    return x\ndef on_start(): pass\n',
      "a"
    ],
    ["may be shown under an alias", 'def a(x):\n    """b(1) == 1\n    >>> b(2)\n    2\n    """\nb = a\n', "b"],
    ["may use the newest syntax", 'type N = int\nasync def a[T: N = int](x: T) -> T:\n    """a(1) == 1"""\n', "a"],
    ["may be a bare signature in prose", "Write this:\n\n    def a(x)\n\nSo a(1) should return 1.", "a"]
  ])("%s", async (_, spec, names) => expect(await targetsOf(spec)).toBe(names))

  it("can be narrowed", async () => {
    expect(await targetsOf(define("a") + define("b"), ["b"])).toBe("b")
    expect((await refused(define("a"), { placement: { only: ["c"] } })).message).toContain(
      "no target named c; it has a"
    )
  })

  it("with no example get a warning", async () => {
    const { metadata } = await generated(`${define("a")}\ndef b(x): ...\n`)
    expect(metadata.warnings).toEqual([{ code: "untested_target", message: expect.stringMatching(/^b on line 5/) }])
  })

  it.skipIf(withoutPython)("are not collected as tests, whatever their names", async () => {
    const { tests } = await generated(define("test_link"))
    const runs = await runFolders([{ "test.py": tests, "solution.py": define("test_link", "return x") }])
    expect(runs).toEqual([{ passed: 1, failures: [] }])
  })
})

it.each([
  ["no examples", '\n\ndef a(x):\n    """Do it."""', "InvalidSpec", /a on line 3 has no example.*">>> a\(\.\.\.\)"/],
  ["no function", "\nJust some words.", "InvalidSpec", /line 2 .* defines no function/],
  ["broken syntax", 'import os\n\ndef a(x y):\n    """a(1) == 1"""', "InvalidSpec", /^Line 3 /],
  ["a feature", "Feature: F\n  Scenario: S\n    Given a cart", "InvalidSpec", /use the bdd track/],
  ["deep nesting", `def a(x=${"[".repeat(101)}${"]".repeat(101)}): ...`, "TooLarge", /100 levels/],
  ["too many characters", `def a(): ...\n${"#".repeat(100_000)}`, "TooLarge", /100,000/]
])("refuses a spec with %s", async (_, spec, tag, message) => {
  expect(await refused(spec)).toMatchObject({ _tag: tag, message: expect.stringMatching(message) })
})
