import type { IncomingMessage } from "node:http"

export const VERSIONS = ["1.0", "0.3"]

/** The client's `A2A-Version`, from the header or the query, as major.minor. */
export const requestedVersion = ({ headers, url = "" }: IncomingMessage): string | undefined => {
  const given = String(headers["a2a-version"] ?? new URLSearchParams(url.split("?")[1]).get("A2A-Version") ?? "").trim()
  return given === "" ? undefined : [...given.split("."), "0"].slice(0, 2).join(".")
}
