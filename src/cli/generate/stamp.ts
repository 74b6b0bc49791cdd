// A written file starts with a checksum of the rest, which is how a later run knows that nobody has edited it.
import { createHash } from "node:crypto"

const STAMP = /^# Written by purple generate \(stamp v1 ([\da-f]{16})\)\.[^\n]*\n/

const checksum = (text: string): string => createHash("sha256").update(text).digest("hex").slice(0, 16)

export const stamped = (tests: string): string =>
  `# Written by purple generate (stamp v1 ${checksum(tests)}). Edits are never overwritten.\n${tests}`

export type Authorship = "untouched" | "edited" | "foreign"

export const authorshipOf = (contents: string): Authorship => {
  // Git may change the line ends at checkout, and that is no edit.
  const text = contents.replace(/^\ufeff/, "").replaceAll("\r\n", "\n")
  const [line = "", sum] = STAMP.exec(text) ?? []
  if (sum === undefined) return text.includes("# Written by purple generate (") ? "edited" : "foreign"
  return stamped(text.slice(line.length)) === text ? "untouched" : "edited"
}
