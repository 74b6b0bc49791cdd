export type ContentPart =
  | { readonly type: "text"; readonly text: string }
  | { readonly type: "image"; readonly mediaType: string; readonly base64: string }

export interface ToolCall {
  readonly id: string
  readonly name: string
  /** JSON text, exactly as the model wrote it. */
  readonly arguments: string
}

export type Message =
  | { readonly role: "system"; readonly content: string }
  | { readonly role: "user"; readonly content: string | ReadonlyArray<ContentPart> }
  | { readonly role: "assistant"; readonly content: string; readonly toolCalls?: ReadonlyArray<ToolCall> }
  | { readonly role: "tool"; readonly toolCallId: string; readonly content: string }

export type JsonSchema = Readonly<Record<string, unknown>>

export interface ChatRequest {
  readonly messages: ReadonlyArray<Message>
  readonly maxTokens?: number
  readonly temperature?: number
  readonly topP?: number
  readonly seed?: number
  readonly stop?: ReadonlyArray<string>
  readonly tools?: ReadonlyArray<{
    readonly name: string
    readonly description: string
    readonly parameters: JsonSchema
  }>
  readonly responseFormat?: { readonly name: string; readonly schema: JsonSchema; readonly strict: boolean }
}

export interface Usage {
  readonly promptTokens: number
  readonly completionTokens: number
  readonly cacheReadTokens?: number
  readonly cacheCreationTokens?: number
}

/** `length` means that the reply was cut short. */
export type FinishReason = "stop" | "length" | "content_filter" | "tool_calls"

export interface Completion {
  readonly text: string
  readonly finishReason: FinishReason
  readonly toolCalls: ReadonlyArray<ToolCall>
  readonly usage: Usage
}

/** A stream that succeeds ends with exactly one `finish`. */
export type ChatEvent =
  | { readonly type: "text"; readonly text: string }
  | { readonly type: "finish"; readonly finishReason: FinishReason; readonly usage: Usage }

export interface Moderation {
  readonly flagged: boolean
  readonly categories: ReadonlyArray<string>
}
