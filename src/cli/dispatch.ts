import { printable } from "../analysis/terminal.ts"
import { version } from "../domain/version.ts"

const SUMMARIES: Readonly<Record<string, string>> = {
  generate: "Write pytest or pytest-bdd files from Python specs or Gherkin features",
  serve: "Serve the test generator or the debater over A2A and REST",
  debate: "Run a debate between two agents",
  test: "Run an agent.yaml's test cases and score the replies"
}

interface CommandModule {
  /** Runs the command to its end and sets the exit code. */
  readonly main: (program: string, args: ReadonlyArray<string>) => void
}

const usage = (program: string, commands: ReadonlyArray<string>): string =>
  [
    `Usage: ${program} COMMAND [OPTIONS]`,
    "",
    ...commands.map((name) => `  ${name.padEnd(10)}${SUMMARIES[name]}`),
    "",
    `Run "${program} COMMAND --help" for a command's options.\n`
  ].join("\n")

/** Loads only the command that was asked for, so that none pays for another's libraries. */
export const dispatch = async (program: string, commands = Object.keys(SUMMARIES)): Promise<void> => {
  const [name = "--help", ...args] = process.argv.slice(2)
  if (commands.includes(name)) {
    const command: CommandModule = await import(`./commands/${name}.ts`)
    command.main(program, args)
  } else if (name === "--version") {
    process.stdout.write(`${version}\n`)
  } else if (["--help", "-h", "help"].includes(name)) {
    process.stdout.write(usage(program, commands))
  } else {
    process.stderr.write(`There is no command "${printable(name)}"; use one of: ${commands.join(", ")}.\n`)
    process.exitCode = 2
  }
}
