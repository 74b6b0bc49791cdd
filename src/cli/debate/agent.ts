import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { debaterAgent } from "../../http/debater/agent.ts"
import { Debater } from "../../pipeline/debate/Debater.ts"
import type { MakeAgent } from "../serve/start.ts"

/** What `purple serve --agent debater` serves. */
export const makeDebater: MakeAgent = Effect.flatMap(Layer.build(Debater.Default), (debater) =>
  Effect.provide(debaterAgent, debater)
)
