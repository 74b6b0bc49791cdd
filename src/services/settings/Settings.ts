import * as Context from "effect/Context"
import * as Layer from "effect/Layer"
import * as LogLevel from "effect/LogLevel"
import * as Redacted from "effect/Redacted"
import type { Strategy } from "../../domain/testgen.ts"

export interface SettingsValues {
  readonly apiKey: Redacted.Redacted | undefined
  readonly baseUrl: string
  readonly model: string
  /** Unset leaves the choice to the model client, which knows the models that take one. */
  readonly reasoningEffort: string | undefined
  /** Unset means the agent's own port. */
  readonly port: number | undefined
  readonly host: string
  readonly cardUrl: string | undefined
  readonly logLevel: LogLevel.LogLevel
  readonly timeoutMillis: number
  readonly deadlineMillis: number
  readonly strategy: Strategy
  readonly fallback: "offline" | undefined
  readonly concurrency: number
  /** Requests a minute for each client address; 0 is no limit. */
  readonly rateLimit: number
  /** Addresses and CIDR ranges. */
  readonly trustedProxies: ReadonlyArray<string>
  readonly authTokens: ReadonlyArray<Redacted.Redacted>
  readonly databaseUrl: Redacted.Redacted | undefined
  readonly seed: Redacted.Redacted
  readonly otlpEndpoint: string | undefined
  readonly otlpHeaders: Redacted.Redacted | undefined
}

export class Settings extends Context.Tag("Settings")<Settings, SettingsValues>() {}

export const OPENAI_URL = "https://api.openai.com/v1"

/** The defaults, overridden by what is given. Nothing is read from the environment. */
export const makeSettings = (given: Partial<SettingsValues> = {}): SettingsValues => ({
  apiKey: given.apiKey,
  baseUrl: given.baseUrl ?? OPENAI_URL,
  model: given.model ?? "gpt-6-luna",
  reasoningEffort: given.reasoningEffort,
  port: given.port,
  host: given.host ?? "127.0.0.1",
  cardUrl: given.cardUrl,
  logLevel: given.logLevel ?? LogLevel.Info,
  timeoutMillis: given.timeoutMillis ?? 30_000,
  deadlineMillis: given.deadlineMillis ?? given.timeoutMillis ?? 30_000,
  strategy: given.strategy ?? "witnessed",
  fallback: given.fallback,
  concurrency: given.concurrency ?? 5,
  rateLimit: given.rateLimit ?? 10,
  trustedProxies: given.trustedProxies ?? [],
  authTokens: given.authTokens ?? [],
  databaseUrl: given.databaseUrl,
  seed: given.seed ?? Redacted.make("0"),
  otlpEndpoint: given.otlpEndpoint,
  otlpHeaders: given.otlpHeaders
})

export const settingsLayer = (given: Partial<SettingsValues> = {}): Layer.Layer<Settings> =>
  Layer.succeed(Settings, makeSettings(given))

/** The texts that must never be printed. */
export const secretsOf = (settings: SettingsValues): ReadonlyArray<string> =>
  [settings.apiKey, settings.databaseUrl, settings.seed, settings.otlpHeaders, ...settings.authTokens].flatMap(
    (secret) => (secret === undefined ? [] : [Redacted.value(secret)])
  )

/** The settings as the start-up log shows them. */
export const describeSettings = (settings: SettingsValues): Readonly<Record<string, unknown>> => ({
  model: settings.model,
  // A gateway's path or query can hold a key.
  model_endpoint: new URL(settings.baseUrl).origin,
  has_key: settings.apiKey !== undefined,
  reasoning_effort: settings.reasoningEffort,
  card_url: settings.cardUrl,
  log_level: settings.logLevel.label,
  timeout: settings.timeoutMillis / 1000,
  deadline: settings.deadlineMillis / 1000,
  strategy: settings.strategy,
  fallback: settings.fallback,
  concurrency: settings.concurrency,
  rate_limit: settings.rateLimit,
  trusted_proxies: settings.trustedProxies,
  callers: settings.authTokens.length,
  storage: settings.databaseUrl === undefined ? "memory" : "postgresql",
  tracing: settings.otlpEndpoint !== undefined
})
