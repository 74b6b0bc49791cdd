import * as Args from "@effect/cli/Args"
import * as Options from "@effect/cli/Options"
import type { Command } from "@effect/cli/Command"
import * as HelpDoc from "@effect/cli/HelpDoc"
import * as ValidationError from "@effect/cli/ValidationError"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { FORMATS } from "../../pipeline/evaluate/report.ts"

const optional = <A>(option: Options.Options<A>, description: string) =>
  option.pipe(Options.withDescription(description), Options.optional, Options.map(Option.getOrUndefined))

const text = (name: string, placeholder: string) => Options.text(name).pipe(Options.withPseudoName(placeholder))

const count = (name: string, placeholder = "N") =>
  Options.mapEffect(text(name, placeholder), (value) =>
    /^0*[1-9]\d{0,8}$/.test(value)
      ? Effect.succeed(Number(value))
      : Effect.fail(ValidationError.invalidValue(HelpDoc.p(`--${name} must be a whole number, 1 or more`)))
  )

const toggle = (name: string, description: string, ...aliases: ReadonlyArray<string>) =>
  Options.boolean(name, { aliases }).pipe(Options.withDescription(description))

export const options = {
  files: Args.text({ name: "agent.yaml" }).pipe(
    Args.withDescription("The agent file; agent.yaml by default"),
    Args.repeated
  ),
  output: optional(text("output", "PATH").pipe(Options.withAlias("o")), "Write the report to this file"),
  format: optional(
    Options.choice("format", FORMATS),
    "By default, by the ending of --output; without --output, the report goes to standard output"
  ),
  verbose: toggle("verbose", "Also show replies, tool calls and passing scores", "v"),
  quiet: toggle("quiet", "Show only the summary", "q"),
  timeout: optional(count("timeout", "SECONDS"), "The limit for one model call (llm_timeout)"),
  forceIngest: toggle("force-ingest", "Build the search indexes again", "f"),
  parallel: optional(count("parallel-test-cases"), "Run this many cases at once"),
  limit: optional(count("limit").pipe(Options.withAlias("n")), "Run only the first N cases"),
  filter: optional(text("filter", "TEXT"), "Run only the cases with TEXT in their name or input"),
  repeat: optional(count("repeat"), "Run each case N times, and flag the flaky ones"),
  rerunFailed: optional(text("rerun-failed", "REPORT"), "Run only the cases that failed in this JSON report"),
  baseline: optional(text("baseline", "REPORT"), "Show what got better and worse since this JSON report"),
  target: optional(text("target", "URL"), "Test the A2A agent at this address"),
  validate: toggle("validate", "Check the configuration, and run nothing"),
  schema: toggle("schema", "Print the JSON Schema of agent.yaml, for editors")
}

export type TestOptions = Command.ParseConfig<typeof options>
