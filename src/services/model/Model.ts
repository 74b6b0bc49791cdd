import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type * as Option from "effect/Option"
import type * as Stream from "effect/Stream"
import type { ChatEvent, ChatRequest, Completion, Moderation } from "../../domain/chat.ts"
import type { ModelError } from "../../domain/errors.ts"

export interface ModelService {
  readonly name: string
  readonly complete: (request: ChatRequest) => Effect.Effect<Completion, ModelError>
  /** Retried only until its first event, since text that was handed on cannot be taken back. */
  readonly stream: (request: ChatRequest) => Stream.Stream<ChatEvent, ModelError>
  /** One vector for each text, in order, when `name` is an embedding model. */
  readonly embed: (
    texts: ReadonlyArray<string>,
    dimensions?: number
  ) => Effect.Effect<ReadonlyArray<ReadonlyArray<number>>, ModelError>
  /** None when the endpoint has no moderation route. */
  readonly moderate: (text: string) => Effect.Effect<Option.Option<Moderation>, ModelError>
}

export class Model extends Context.Tag("Model")<Model, ModelService>() {}
