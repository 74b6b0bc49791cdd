import { randomUUID } from "node:crypto"
import * as fs from "node:fs/promises"
import * as path from "node:path"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { isPythonName } from "../../domain/testgen.ts"
import { FileError, exists, onDisk, statOf, upFrom } from "./files.ts"
import type { Source } from "./findSpecs.ts"
import { authorshipOf, stamped } from "./stamp.ts"

/** Where under the output folder a spec's tests go. */
export const testFileFor = ({ name, inFolder }: Source, module: string): string => {
  const { name: stem, dir } = path.parse(path.resolve(name))
  const about = name === "-" ? (module.split(".").at(-1) ?? "") : stem === "__init__" ? path.basename(dir) : stem
  return path.join(path.dirname(inFolder ?? ""), `test_${about.replace(/[^\p{L}\p{N}_]+/gu, "_")}.py`)
}

const REFUSALS = {
  foreign: "exists, and purple did not write it; move it, or choose another output.",
  edited: "has been edited since purple wrote it; move or delete it, or choose another output.",
  untouched: "exists; add --force to replace it."
}

/** Fails unless `file` may be written. Gives the mode of the file that would be replaced. */
export const checkWritable = Effect.fn("generate.checkWritable")(function* (file: string, force: boolean) {
  const existing = yield* onDisk(`write ${file}`, () => fs.lstat(file)).pipe(
    Effect.catchIf(
      ({ code }) => code === "ENOENT",
      () => Effect.succeed(undefined)
    )
  )
  const folder = yield* Effect.findFirst(upFrom(path.dirname(path.resolve(file))), exists)
  yield* onDisk(`write ${file}`, () =>
    fs.access(
      Option.getOrElse(folder, () => "."),
      fs.constants.W_OK
    )
  )
  if (existing === undefined) return undefined
  const contents = existing.isFile() ? yield* onDisk(`read ${file}`, () => fs.readFile(file, "utf8")) : ""
  const authorship = authorshipOf(contents)
  if (force && authorship === "untouched") return existing.mode
  return yield* new FileError({ message: `${file} ${REFUSALS[authorship]}` })
})

/** The file appears whole or not at all. It is checked again here, since a model call leaves time to edit it. */
export const writeTests = Effect.fn("generate.writeTests")(function* (file: string, tests: string, force: boolean) {
  const mode = yield* checkWritable(file, force)
  const draft = path.join(path.dirname(file), `.purple-${randomUUID()}.tmp`)
  yield* onDisk(`write ${file}`, async () => {
    await fs.mkdir(path.dirname(file), { recursive: true })
    await fs.writeFile(draft, stamped(tests), { flag: "wx", flush: true })
    if (mode !== undefined) await fs.chmod(draft, mode)
    await fs.rename(draft, file)
  }).pipe(Effect.tapError(() => Effect.ignore(onDisk("remove a draft", () => fs.rm(draft, { force: true })))))
}, Effect.uninterruptible)

/**
 * pytest cannot collect two test files of one name unless their folders are packages. This gives the `__init__.py`
 * files that are missing for that, or undefined when adding them could change how other code is imported.
 */
export const missingPackageFiles = Effect.fn("generate.missingPackageFiles")(function* (
  root: string,
  files: ReadonlyArray<string>
) {
  const counts = new Map<string, number>()
  for (const name of files.map((file) => path.basename(file))) counts.set(name, (counts.get(name) ?? 0) + 1)
  const top = path.resolve(root)
  const folders = new Set(
    files
      .filter((file) => counts.get(path.basename(file)) !== 1)
      .flatMap((file) => upFrom(path.resolve(path.dirname(file))).filter((folder) => upFrom(folder).includes(top)))
  )
  const missing = yield* Effect.filter([...folders], (folder) => exists(path.join(folder, "__init__.py")), {
    negate: true
  })
  const ours = new Set(files.map((file) => path.resolve(file)))
  for (const folder of missing) {
    const names =
      (yield* statOf(folder)) === undefined ? [] : yield* onDisk(`search ${folder}`, () => fs.readdir(folder))
    const holdsOthers = names.some((name) => name.endsWith(".py") && !ours.has(path.join(folder, name)))
    if (holdsOthers || folder === process.cwd() || !isPythonName(path.basename(folder))) return undefined
  }
  return missing.map((folder) => path.join(root, path.relative(top, folder), "__init__.py"))
})

export const writePackageFile = (file: string): Effect.Effect<void, FileError> =>
  onDisk(`write ${file}`, async () => {
    await fs.mkdir(path.dirname(file), { recursive: true })
    await fs.appendFile(file, "")
  })
