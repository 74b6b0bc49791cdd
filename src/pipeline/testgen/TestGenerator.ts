import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { Overloaded } from "../../domain/errors.ts"
import type { GenerateError, GenerateResponse, Placement, Plan, SpecError } from "../../domain/testgen.ts"

/** The pipeline as the doors see it. `input` is the undecoded request: decoding is the first step. */
export class TestGenerator extends Context.Tag("TestGenerator")<
  TestGenerator,
  {
    readonly generate: (
      input: unknown,
      placement?: Placement
    ) => Effect.Effect<GenerateResponse, GenerateError | Overloaded>
    readonly plan: (input: unknown, placement?: Placement) => Effect.Effect<Plan, SpecError>
  }
>() {}
