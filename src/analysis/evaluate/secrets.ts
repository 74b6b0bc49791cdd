import * as Predicate from "effect/Predicate"

const CONCEALED = "[redacted]"
/** A shorter value, such as a local server's `none`, is no key, and would be found in ordinary words. */
const MIN_LENGTH = 8

const SECRET =
  /(?:key|token|secret|password|passwd|credentials?|signature|authorization|cookie)(?:$|[_-])|(?:^|[_-])(?:sig|pat|auth)$/i
/** `TOKEN_TYPE=standard` says something of a secret, and is none. */
const ABOUT_A_SECRET = /[_-](?:path|file|dir|name|type|format|limit|header|ttl)$/i

export const isSecretName = (name: string): boolean => SECRET.test(name) && !ABOUT_A_SECRET.test(name)

/** The password and the signed parts of an address, as they are written in it. */
export const secretsInUrl = (url: string): Array<string> => {
  const password = /^\w+:\/\/[^/:@]*:([^/@]+)@/.exec(url)?.[1]
  const pairs = url.split(/[?&#]/).slice(1)
  const values = pairs
    .filter((pair) => isSecretName(pair.split("=")[0] ?? ""))
    .map((pair) => pair.slice(pair.indexOf("=") + 1))
  return password === undefined ? values : [password, `:${password}@`, ...values]
}

/** Gives a function that takes each of `secrets` out of a text. */
export const concealer = (secrets: Iterable<string>): ((text: string) => string) => {
  const longestFirst = [...new Set(secrets)]
    .filter((secret) => secret.length >= MIN_LENGTH || /^:.+@$/.test(secret))
    .sort((a, b) => b.length - a.length)
  return (text) =>
    longestFirst.reduce(
      (rest, secret) => rest.replaceAll(secret, /^:.+@$/.test(secret) ? `:${CONCEALED}@` : CONCEALED),
      text
    )
}

const FIELD_NAME = /^[a-z_]+$/

/** A copy of a JSON value with `change` applied to every string in it, and to every key that could not be a field's. */
export function mapStrings<A>(value: A, change: (text: string) => string): A
export function mapStrings(value: unknown, change: (text: string) => string): unknown {
  if (typeof value === "string") return change(value)
  if (Array.isArray(value)) return value.map((item: unknown) => mapStrings(item, change))
  if (!Predicate.isRecord(value)) return value
  const copy = { ...value }
  for (const key of Object.keys(copy)) {
    const inner = mapStrings(copy[key], change)
    const name = FIELD_NAME.test(key) ? key : change(key)
    if (name !== key) delete copy[key]
    copy[name] = inner
  }
  return copy
}
