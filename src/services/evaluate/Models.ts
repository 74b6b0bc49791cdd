import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { ModelSettings } from "../../domain/evaluate/model.ts"
import type { ModelService } from "../model/Model.ts"
import { withRetry, withTimeout } from "../model/policies.ts"

/** The models of a run. Each request is sent with its model's own temperature, `top_p` and `max_tokens` unless it sets them. */
export class Models extends Context.Tag("Models")<
  Models,
  {
    /** With the timeout and the retries. */
    readonly get: (settings: ModelSettings) => Effect.Effect<ModelService>
    /** With the timeout alone, for a metric, whose own retries would multiply the model's. */
    readonly singleAttempt: (settings: ModelSettings, timeoutMillis?: number) => Effect.Effect<ModelService>
  }
>() {}

const connect = async (settings: ModelSettings): Promise<ModelService> => {
  if (settings.provider === "anthropic") return (await import("./anthropic.ts")).makeAnthropicModel(settings)
  return (await import("../model/openai.ts")).makeOpenAiModel({
    name: settings.name,
    baseUrl: settings.baseUrl,
    apiKey: settings.key,
    headers:
      settings.provider === "azure_openai" && settings.key !== undefined ? { "api-key": settings.key } : undefined,
    query: settings.apiVersion === undefined ? undefined : { "api-version": settings.apiVersion },
    reasoningEffort: settings.effort,
    legacyMaxTokens: settings.provider === "ollama"
  })
}

const withSampling = (model: ModelService, { temperature, topP, maxTokens }: ModelSettings): ModelService => ({
  ...model,
  complete: (request) => model.complete({ temperature, topP, maxTokens, ...request })
})

export const modelsLayer = (timeoutSeconds: number): Layer.Layer<Models> =>
  Layer.sync(Models, () => {
    const clients = new WeakMap<ModelSettings, Promise<ModelService>>()
    const singleAttempt = (settings: ModelSettings, timeoutMillis = timeoutSeconds * 1000) =>
      Effect.promise(async () => {
        const client = clients.get(settings) ?? connect(settings)
        clients.set(settings, client)
        return withTimeout(timeoutMillis)(withSampling(await client, settings))
      })
    return { singleAttempt, get: (settings) => Effect.map(singleAttempt(settings), withRetry()) }
  })
