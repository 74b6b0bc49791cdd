import * as Cause from "effect/Cause"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as FiberRef from "effect/FiberRef"
import * as HashSet from "effect/HashSet"
import * as Layer from "effect/Layer"
import * as Logger from "effect/Logger"
import * as Predicate from "effect/Predicate"
import { Settings, secretsOf } from "./settings/Settings.ts"

/** Where log lines go. */
export class LogSink extends Context.Reference<LogSink>()("LogSink", {
  defaultValue: () => (line: string) => void process.stderr.write(`${line}\n`)
}) {}

/** A shorter text, such as the seed 0 or a local server's key "none", would blank out ordinary words. */
const SHORTEST_MASKED = 8

/** JSON escapes the C0 controls, but leaves these for a terminal to obey. */
const escapeControls = (line: string): string =>
  line.replace(
    /[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu,
    (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`
  )

/**
 * One JSON object a line. `Effect.logInfo("response", { success: true })` gives the message and its fields, and
 * annotations become fields too. No code should log a secret; `secrets` are masked in case a library's error quotes one.
 */
export const jsonLogger = (write: (line: string) => void, secrets: ReadonlyArray<string> = []) => {
  const masked = secrets.filter((secret) => secret.length >= SHORTEST_MASKED)
  const mask = (_key: string, value: unknown) =>
    typeof value === "string" ? masked.reduce((text, secret) => text.replaceAll(secret, "<redacted>"), value) : value

  return Logger.make(({ annotations, cause, date, logLevel, message }) => {
    const parts: ReadonlyArray<unknown> = Array.isArray(message) ? message : [message]
    const head = {
      timestamp: date.toISOString(),
      level: logLevel.label,
      message: parts.filter((part) => !Predicate.isRecord(part)).join(" ")
    }
    const entry = { ...head, ...Object.fromEntries(annotations) }
    for (const part of parts) if (Predicate.isRecord(part)) Object.assign(entry, part)
    if (!Cause.isEmpty(cause)) Object.assign(entry, { stack: Cause.pretty(cause, { renderErrorCause: true }) })
    write(escapeControls(JSON.stringify(Object.assign(entry, head), mask)))
  })
}

/** Makes `logger` the only one. */
export const onlyLogger = (logger: Logger.Logger<unknown, void>): Layer.Layer<never> =>
  Layer.locallyScoped(FiberRef.currentLoggers, HashSet.make(logger))

/** JSON logs at the configured level, with the configured secrets masked. */
export const LoggingLive: Layer.Layer<never, never, Settings> = Layer.unwrapEffect(
  Effect.zipWith(Settings, LogSink, (settings, write) =>
    Layer.merge(onlyLogger(jsonLogger(write, secretsOf(settings))), Logger.minimumLogLevel(settings.logLevel))
  )
)
