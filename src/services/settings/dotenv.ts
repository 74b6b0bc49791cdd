import { readFile } from "node:fs/promises"
import { join } from "node:path"
import { parse } from "dotenv"
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import { UsageError } from "../../domain/errors.ts"

export type Variables = Readonly<Record<string, string | undefined>>

/** Windows PowerShell's `>` writes UTF-16. Names are ASCII, so a zero byte shows the order where there is no BOM. */
const decode = (bytes: Uint8Array): string => {
  const encoding =
    bytes[0] === 0xff || bytes[1] === 0 ? "utf-16le" : bytes[0] === 0xfe || bytes[0] === 0 ? "utf-16be" : "utf-8"
  return new TextDecoder(encoding).decode(bytes)
}

/** The variables of `folder`'s .env file. A folder of that name is a Python virtual environment, and holds none. */
export const readDotenv = (folder: string): Effect.Effect<Variables, UsageError> =>
  Effect.tryPromise({
    try: () => readFile(join(folder, ".env")),
    catch: (error) => (Predicate.hasProperty(error, "code") ? String(error.code) : "unknown error")
  }).pipe(
    Effect.map((bytes): Variables => parse(decode(bytes))),
    Effect.catchAll((code) =>
      code === "ENOENT" || code === "EISDIR"
        ? Effect.succeed({})
        : new UsageError({ message: `The .env file cannot be read (${code}); fix its permissions or remove it.` })
    )
  )
