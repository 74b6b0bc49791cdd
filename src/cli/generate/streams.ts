import * as Context from "effect/Context"

export interface StandardStreams {
  readonly input: () => AsyncIterable<Uint8Array>
  readonly output: (text: string) => void
  readonly error: (text: string) => void
  /** The width of the terminal that standard error goes to, if it goes to one. */
  readonly columns: () => number | undefined
}

export class Streams extends Context.Reference<Streams>()("generate.Streams", {
  defaultValue: (): StandardStreams => ({
    input: () => process.stdin,
    output: (text) => void process.stdout.write(text),
    error: (text) => void process.stderr.write(text),
    columns: () => (process.stderr.isTTY && process.env["TERM"] !== "dumb" ? process.stderr.columns || 80 : undefined)
  })
}) {}
