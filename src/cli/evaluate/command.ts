import * as Command from "@effect/cli/Command"
import * as Effect from "effect/Effect"
import { ExitCode } from "../runtime.ts"
import { options } from "./options.ts"
import { runTests } from "./run.ts"
import type { Surroundings } from "./run.ts"

export const testCommand = (around: Surroundings) =>
  Command.make("test", options, (parsed) =>
    Effect.flatMap(runTests(around, parsed), (code) => (code === 0 ? Effect.void : new ExitCode({ code })))
  ).pipe(
    Command.withDescription(
      "Run an agent file's test cases, score the replies and report. The file can start programs, as a Makefile can."
    )
  )
