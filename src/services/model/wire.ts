// OpenAI's wire format, in both directions. Replies are decoded because a compatible server can send anything.
import * as Schema from "effect/Schema"
import type { ChatCompletionCreateParamsBase, ChatCompletionMessageParam } from "openai/resources/chat/completions"
import type { ChatRequest, Completion, FinishReason, Message, Usage } from "../../domain/chat.ts"

const toWireMessage = (message: Message): ChatCompletionMessageParam => {
  switch (message.role) {
    case "system":
      return message
    case "tool":
      return { role: "tool", tool_call_id: message.toolCallId, content: message.content }
    case "user":
      return {
        role: "user",
        content:
          typeof message.content === "string"
            ? message.content
            : message.content.map((part) =>
                part.type === "text"
                  ? part
                  : { type: "image_url", image_url: { url: `data:${part.mediaType};base64,${part.base64}` } }
              )
      }
    case "assistant":
      return {
        role: "assistant",
        content: message.content,
        tool_calls: message.toolCalls?.length
          ? message.toolCalls.map(({ id, ...call }) => ({ id, type: "function", function: call }))
          : undefined
      }
  }
}

export const toWireRequest = (model: string, request: ChatRequest): ChatCompletionCreateParamsBase => ({
  model,
  messages: request.messages.map(toWireMessage),
  max_completion_tokens: request.maxTokens,
  temperature: request.temperature,
  top_p: request.topP,
  seed: request.seed,
  stop: request.stop?.length ? [...request.stop] : undefined,
  tools: request.tools?.length ? request.tools.map((tool) => ({ type: "function", function: tool })) : undefined,
  response_format: request.responseFormat && { type: "json_schema", json_schema: request.responseFormat }
})

const maybe = <A, I>(schema: Schema.Schema<A, I>) => Schema.optional(Schema.NullOr(schema))

const WireUsage = Schema.Struct({
  prompt_tokens: maybe(Schema.Finite),
  completion_tokens: maybe(Schema.Finite),
  prompt_tokens_details: maybe(Schema.Struct({ cached_tokens: maybe(Schema.Finite) }))
})

const WireToolCall = Schema.Struct({
  id: maybe(Schema.String),
  function: Schema.Struct({ name: Schema.String, arguments: Schema.Unknown })
})

export const WireCompletion = Schema.Struct({
  choices: Schema.NonEmptyArray(
    Schema.Struct({
      finish_reason: Schema.NonEmptyString,
      message: Schema.Struct({
        content: maybe(Schema.String),
        refusal: maybe(Schema.String),
        tool_calls: maybe(Schema.Array(WireToolCall))
      })
    })
  ),
  usage: maybe(WireUsage)
})

export const WireChunk = Schema.Struct({
  choices: maybe(
    Schema.Array(
      Schema.Struct({
        finish_reason: maybe(Schema.String),
        delta: maybe(Schema.Struct({ content: maybe(Schema.String) }))
      })
    )
  ),
  usage: maybe(WireUsage)
})

export const WireEmbeddings = Schema.Struct({
  data: Schema.Array(Schema.Struct({ index: maybe(Schema.Number), embedding: Schema.Array(Schema.Number) }))
})

export const WireModeration = Schema.Struct({
  results: Schema.NonEmptyArray(
    Schema.Struct({
      flagged: Schema.Boolean,
      categories: maybe(Schema.Record({ key: Schema.String, value: Schema.Unknown }))
    })
  )
})

export const toUsage = (usage: typeof WireUsage.Type | null | undefined): Usage => {
  const cached = usage?.prompt_tokens_details?.cached_tokens
  return {
    promptTokens: usage?.prompt_tokens ?? 0,
    completionTokens: usage?.completion_tokens ?? 0,
    ...(cached ? { cacheReadTokens: cached } : {})
  }
}

/** Compatible servers have their own words for a natural end, such as `eos`, and for a cut. */
export const toFinishReason = (reason: string): FinishReason => {
  if (reason === "content_filter" || reason === "tool_calls") return reason
  return /length|max_tokens|abort|error/i.test(reason) ? "length" : "stop"
}

export const toCompletion = ({
  choices: [{ message, finish_reason }],
  usage
}: typeof WireCompletion.Type): Completion => ({
  text: message.content ?? message.refusal ?? "",
  finishReason: toFinishReason(finish_reason),
  toolCalls: (message.tool_calls ?? []).map(({ id, function: call }, index) => ({
    id: id || `call_${index}`,
    name: call.name,
    arguments: typeof call.arguments === "string" ? call.arguments : JSON.stringify(call.arguments ?? {})
  })),
  usage: toUsage(usage)
})
