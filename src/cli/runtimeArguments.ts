import type { Usage } from "@effect/cli/Usage"
import * as Either from "effect/Either"
import * as Option from "effect/Option"
import { UsageError } from "../domain/errors.ts"

interface Flag {
  readonly names: ReadonlyArray<string>
  readonly takesValue: boolean
  readonly repeats?: boolean
}

const flagsOf = (usage: Usage): ReadonlyArray<Flag> => {
  switch (usage._tag) {
    case "Named":
      return usage.names[0]?.startsWith("-")
        ? [{ names: usage.names, takesValue: Option.isSome(usage.acceptedValues) }]
        : []
    case "Optional":
      return flagsOf(usage.usage)
    case "Repeated":
      return flagsOf(usage.usage).map((flag) => ({ ...flag, repeats: true }))
    case "Alternation":
    case "Concat":
      return [...flagsOf(usage.left), ...flagsOf(usage.right)]
    default:
      return []
  }
}

/**
 * Rewrites a command line as options, `--`, arguments. Left alone, @effect/cli takes a mistyped option for an argument,
 * finds no option after `-`, and lets a switch swallow an argument such as `on` or `1`.
 */
export const arrange = (usage: Usage, args: ReadonlyArray<string>): Either.Either<Array<string>, UsageError> => {
  const flags = flagsOf(usage)
  const options: Array<string> = []
  const positional: Array<string> = []
  const seen = new Set<Flag>()
  const rest = [...args]
  for (let arg = rest.shift(); arg !== undefined; arg = rest.shift()) {
    if (arg === "--") positional.push(...rest.splice(0))
    else if (!/^--?[a-z][\w-]*(=|$)/i.test(arg)) positional.push(arg)
    else {
      const [name = "", ...attached] = arg.split("=")
      const flag = flags.find(({ names }) => names.includes(name))
      if (flag === undefined) {
        if (["--help", "-h", "--version"].includes(name)) return Either.right([name])
        const known = flags.map(({ names }) => names.at(-1)).join(", ")
        return Either.left(new UsageError({ message: `There is no option ${name}; use one of: ${known}.` }))
      }
      if (!flag.repeats && seen.has(flag)) {
        return Either.left(new UsageError({ message: `The option ${name} is given twice; keep one.` }))
      }
      seen.add(flag)
      const value = attached.length > 0 ? attached.join("=") : flag.takesValue ? rest.shift() : undefined
      if (flag.takesValue && (value === undefined || flags.some(({ names }) => names.includes(value)))) {
        return Either.left(new UsageError({ message: `The option ${name} needs a value after it.` }))
      }
      options.push(name, ...(value === undefined ? [] : [value]))
    }
  }
  return Either.right([...options, "--", ...positional])
}
