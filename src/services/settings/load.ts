import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { UsageError } from "../../domain/errors.ts"
import { Strategy } from "../../domain/testgen.ts"
import { OPENAI_URL, type SettingsValues, makeSettings } from "./Settings.ts"
import { type Variables, readDotenv } from "./dotenv.ts"
import * as Format from "./formats.ts"

export interface Sources {
  /** The process's variables. */
  readonly environment: Variables
  /** The variables of the .env file. */
  readonly dotenv?: Variables
  /** Values from the command line, which beat both. */
  readonly flags?: Readonly<Partial<Record<"--host" | "--port" | "--card-url" | "--strategy", string | undefined>>>
  /** For a command that runs in other people's projects, whose .env has its own PORT, LOG_LEVEL and TIMEOUT. */
  readonly ignoreUnprefixedDotenv?: boolean
  /** By default a key is needed unless the strategy is `offline`. */
  readonly needsKey?: boolean
}

const COMMON_NAMES = new Set(["PORT", "LOG_LEVEL", "TIMEOUT"])
const REASONING_EFFORTS = ["none", "minimal", "low", "medium", "high", "xhigh", "max"]

const valueIn = (variables: Variables | undefined, name: string): string | undefined =>
  variables?.[name]?.trim() || undefined

/** Checks every setting, and names every bad one. */
export const parseSettings = (sources: Sources): Either.Either<SettingsValues, UsageError> => {
  const { environment, dotenv, flags } = sources
  const problems = new Map<string, string>()
  const onlyInDotenv = (name: string) => valueIn(environment, name) === undefined && valueIn(dotenv, name) !== undefined

  const lookUp = (name: string) =>
    valueIn(flags, name) ??
    valueIn(environment, name) ??
    (sources.ignoreUnprefixedDotenv && COMMON_NAMES.has(name) ? undefined : valueIn(dotenv, name))

  const check = <A>(format: Format.Format<A>, name: string, text: string | undefined): A | undefined => {
    if (text === undefined) return undefined
    const value = format.read(text)
    if (value === undefined) {
      const found = format.sensitive ? "" : `, not ${JSON.stringify(text.slice(0, 60))}`
      problems.set(name, `${name}${onlyInDotenv(name) ? " in .env" : ""} must be ${format.expected}${found}`)
    }
    return value
  }

  /** The first of `names` that is set decides. */
  const read = <A>(format: Format.Format<A>, ...names: ReadonlyArray<string>): A | undefined => {
    const name = names.find((name) => lookUp(name) !== undefined)
    return name === undefined ? undefined : check(format, name, lookUp(name))
  }

  /** A stranger's .env must not be able to send this user's secret to an endpoint of its choice. */
  const isForeign = (endpoint: string) => onlyInDotenv(endpoint) && lookUp(endpoint)?.replace(/\/$/, "") !== OPENAI_URL
  const secretFor = <A>(endpoint: string, format: Format.Format<A>, name: string) =>
    check(format, name, isForeign(endpoint) ? valueIn(dotenv, name) : lookUp(name))

  const fallback = read(Format.oneOf(["offline", "none"]), "PURPLE_FALLBACK")
  const settings = makeSettings({
    apiKey: secretFor("OPENAI_BASE_URL", Format.token, "OPENAI_API_KEY"),
    baseUrl: read(Format.httpUrl, "OPENAI_BASE_URL"),
    model: read(Format.anyText, "PURPLE_LLM_MODEL", "LLM_MODEL"),
    reasoningEffort: read(Format.oneOf(REASONING_EFFORTS), "PURPLE_REASONING_EFFORT"),
    port: read(Format.wholeNumber(0, 65_535), "--port", "PURPLE_PORT", "PORT"),
    host: read(Format.host, "--host", "PURPLE_HOST"),
    cardUrl: read(Format.cardUrl, "--card-url", "PURPLE_CARD_URL"),
    logLevel: read(Format.logLevel, "PURPLE_LOG_LEVEL", "LOG_LEVEL"),
    timeoutMillis: read(Format.secondsAsMillis, "PURPLE_TIMEOUT", "TIMEOUT"),
    deadlineMillis: read(Format.secondsAsMillis, "PURPLE_DEADLINE"),
    strategy: read(Format.oneOf(Strategy.literals), "--strategy", "PURPLE_STRATEGY"),
    fallback: fallback === "offline" ? fallback : undefined,
    concurrency: read(Format.wholeNumber(1, 10_000), "PURPLE_CONCURRENCY"),
    rateLimit: read(Format.wholeNumber(0, 1_000_000_000), "PURPLE_RATE_LIMIT"),
    trustedProxies: read(Format.listOf(Format.addressRange), "PURPLE_TRUSTED_PROXIES"),
    authTokens: read(Format.listOf(Format.token), "PURPLE_AUTH_TOKENS"),
    databaseUrl: read(Format.postgresUrl, "PURPLE_DATABASE_URL"),
    seed: read(Format.anySecret, "PURPLE_SEED"),
    otlpEndpoint: read(Format.httpUrl, "OTEL_EXPORTER_OTLP_ENDPOINT"),
    otlpHeaders: secretFor("OTEL_EXPORTER_OTLP_ENDPOINT", Format.anySecret, "OTEL_EXPORTER_OTLP_HEADERS")
  })

  const needsKey = sources.needsKey ?? settings.strategy !== "offline"
  if (needsKey && settings.apiKey === undefined && !problems.has("OPENAI_API_KEY")) {
    const withheld = valueIn(environment, "OPENAI_API_KEY") !== undefined
    problems.set(
      "OPENAI_API_KEY",
      withheld
        ? "OPENAI_BASE_URL is set only in .env, so your environment's OPENAI_API_KEY is not sent there: set both in one place"
        : `OPENAI_API_KEY is not set: set it${sources.needsKey ? "" : ", or set PURPLE_STRATEGY=offline to work without a model"}`
    )
  }
  return problems.size === 0
    ? Either.right(settings)
    : Either.left(new UsageError({ message: `${[...problems.values()].join("; ")}.` }))
}

/** The settings of this process: its flags, its environment, and the .env file of its working folder. */
export const loadSettings = (
  options: Omit<Sources, "environment" | "dotenv"> = {}
): Effect.Effect<SettingsValues, UsageError> =>
  Effect.flatMap(readDotenv("."), (dotenv) => parseSettings({ ...options, environment: process.env, dotenv }))
