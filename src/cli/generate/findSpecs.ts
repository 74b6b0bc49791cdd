import * as fs from "node:fs/promises"
import * as path from "node:path"
import * as Effect from "effect/Effect"
import type { Track } from "../../domain/testgen.ts"
import { exists, onDisk, statOf } from "./files.ts"
import type { FileError } from "./files.ts"
import { ignoredAbove } from "./gitignore.ts"
import type { Ignored } from "./gitignore.ts"

export interface Source {
  /** As the user would write it; `-` is standard input. */
  readonly name: string
  /** Where it lies in the folder that was given. Undefined for a spec that was named itself. */
  readonly inFolder?: string
  /** Why a folder at this place could not be searched. */
  readonly failure?: FileError
}

const NOT_SPECS = /^(?:test_.*|.*_test|tests?|conftest|setup|noxfile|__main__)\.py$/
const FOREIGN_FOLDERS = new Set(["__pycache__", "node_modules", "site-packages"])
const TEST_FOLDERS = new Set(["test", "tests"])

export const trackByName = (name: string): Track | undefined =>
  /\.feature$/i.test(name) ? "bdd" : /\.pyi?$/i.test(name) ? "tdd" : undefined

const isSpec = (relative: string, track: Track | undefined): boolean => {
  const found = relative.endsWith(".pyi") ? undefined : trackByName(relative)
  // Features often live among the tests, but Python there is never a spec.
  const isTest =
    NOT_SPECS.test(path.basename(relative)) || relative.split(path.sep).some((part) => TEST_FOLDERS.has(part))
  return found !== undefined && found === (track ?? found) && !(found === "tdd" && isTest)
}

const search = (
  root: string,
  relative: string,
  above: Ignored,
  track: Track | undefined
): Effect.Effect<ReadonlyArray<Source>> =>
  Effect.gen(function* () {
    const folder = path.resolve(root, relative)
    const entries = yield* onDisk("search it", () => fs.readdir(folder, { withFileTypes: true }))
    const ignored = yield* above.within(folder)
    const found: Array<ReadonlyArray<Source>> = []
    // A link is neither a file nor a folder here, so it is not followed: it could loop, or lead out of the project.
    for (const entry of entries.sort((one, other) => (one.name < other.name ? -1 : 1))) {
      const [inFolder, absolute] = [path.join(relative, entry.name), path.join(folder, entry.name)]
      if (entry.name.startsWith(".") || ignored.has(absolute, entry.isDirectory())) continue
      if (entry.isFile() && isSpec(inFolder, track)) found.push([{ name: path.join(root, inFolder), inFolder }])
      if (!entry.isDirectory() || FOREIGN_FOLDERS.has(entry.name)) continue
      if (!(yield* exists(path.join(absolute, "pyvenv.cfg")))) found.push(yield* search(root, inFolder, ignored, track))
    }
    return found.flat()
  }).pipe(Effect.catchAll((failure) => Effect.succeed([{ name: path.join(root, relative), failure }])))

/** The specs that the arguments name or hold, each once, and whether any argument is a folder. */
export const findSpecs = Effect.fn("generate.findSpecs")(function* (
  names: ReadonlyArray<string>,
  track: Track | undefined
) {
  const sources = new Map<string, Source>()
  let hasFolder = false
  for (const name of names) {
    const isFolder = name !== "-" && (yield* statOf(name))?.isDirectory() === true
    hasFolder ||= isFolder
    const found = isFolder ? yield* search(name, "", yield* ignoredAbove(path.resolve(name)), track) : [{ name }]
    for (const source of found)
      if (!sources.has(path.resolve(source.name))) sources.set(path.resolve(source.name), source)
  }
  return { sources: [...sources.values()], hasFolder }
})
