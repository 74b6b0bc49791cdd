import * as Args from "@effect/cli/Args"
import * as Command from "@effect/cli/Command"
import * as Options from "@effect/cli/Options"
import * as Effect from "effect/Effect"
import { expect, it, vi } from "vitest"
import { ExitCode, execute } from "../../src/cli/runtime.ts"
import { UsageError } from "../../src/domain/errors.ts"
import { LogSink } from "../../src/services/logging.ts"

const config = {
  files: Args.text({ name: "file" }).pipe(Args.atLeast(1)),
  output: Options.text("output").pipe(Options.withAlias("o"), Options.withDefault("none")),
  only: Options.text("only").pipe(Options.repeated),
  track: Options.choice("track", ["tdd", "bdd"]).pipe(Options.withDefault("tdd")),
  force: Options.boolean("force")
}

const run = async (args, outcome = Effect.void, options = {}) => {
  const lines = []
  let parsed
  const command = Command.make("make", config, (values) => ((parsed = values), outcome))
  const program = execute("purple", command, args, options).pipe(
    Effect.provideService(LogSink, (line) => lines.push(line))
  )
  return { code: await Effect.runPromise(program), lines, parsed }
}

it("reads options wherever they stand", async () => {
  const args = ["-", "--force", "on", "-o", "out", "--only=a", "b c", "--only", "b", "--track=bdd", "--", "--odd"]
  expect(await run(args)).toEqual({
    code: 0,
    lines: [],
    parsed: { files: ["-", "on", "b c", "--odd"], output: "out", only: ["a", "b"], track: "bdd", force: true }
  })
})

it.each([
  [["a", "--forse"], /^There is no option --forse; use one of: .*--force/],
  [["a", "-o"], /^The option -o needs a value/],
  [["a", "-o", "--force"], /^The option -o needs a value/],
  [["a", "--track", "tdd", "--track", "bdd"], /^The option --track is given twice/],
  [["a", "--track", "x"], /tdd, bdd.*see "purple make --help"\.$/],
  [[], /file.*see "purple make --help"\.$/]
])("answers %j with one sentence", async (args, sentence) => {
  expect(await run(args)).toEqual({ code: 2, lines: [expect.stringMatching(sentence)], parsed: undefined })
})

it("turns failures into exit codes", async () => {
  const mistake = new UsageError({ message: "No \u001b[2J." })
  expect(await run(["a"], mistake)).toMatchObject({ code: 2, lines: ["No \\u001b[2J."] })
  expect(await run(["a"], new ExitCode({ code: 3 }))).toMatchObject({ code: 3, lines: [] })
  expect(await run(["a"], Effect.fail({ message: "Failed." }))).toMatchObject({ code: 1, lines: ["Failed."] })
  expect(JSON.parse((await run(["a"], mistake, { daemon: true })).lines[0]).message).toBe(mistake.message)
  expect(JSON.parse((await run(["a"], Effect.dieMessage("Bug"))).lines[0]).stack).toContain("Bug")
})

it("prints help without colour codes or boilerplate", async () => {
  const write = vi.spyOn(process.stdout, "write").mockReturnValue(true)
  const { code } = await run(["a", "--help"])
  const [help] = write.mock.lastCall
  write.mockRestore()
  expect(code).toBe(0)
  expect(help).toMatch(/^Usage: purple make .*--force/)
  for (const noise of ["\u001b", "user-defined", "is optional"]) expect(help).not.toContain(noise)
  expect(help).toContain("[--only text]...")
})
