import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { generatorAgent } from "../../http/generator/agent.ts"
import { Admitted, Logged } from "../../http/generator/supervision.ts"
import { TestGeneratorLive } from "../../pipeline/testgen/generate.ts"
import { PythonLive } from "../../services/python/Python.ts"
import type { MakeAgent } from "./start.ts"

// Outermost first.
const Generator = Logged.pipe(Layer.provide(Admitted), Layer.provide(TestGeneratorLive), Layer.provide(PythonLive))

/** What `purple serve` serves by default. */
export const makeGenerator: MakeAgent = Effect.flatMap(Layer.build(Generator), (generator) =>
  Effect.provide(generatorAgent, generator)
)
