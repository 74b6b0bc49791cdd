import { createHash } from "node:crypto"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { LRUCache } from "lru-cache"
import type { Overloaded } from "../../domain/errors.ts"

/** Each call fails with Overloaded while the database is down. */
export interface Store<A> {
  readonly get: (key: string) => Effect.Effect<Option.Option<A>, Overloaded>
  readonly set: (key: string, value: A) => Effect.Effect<void, Overloaded>
  /** Atomic, across replicas too. Gives the new value. */
  readonly update: (key: string, change: (current: Option.Option<A>) => A) => Effect.Effect<A, Overloaded>
}

/** Past either size, the oldest entries go. Age counts from an entry's last write. */
export interface Bounds {
  /** Put the format's version in it, as in `speeches-v1`. */
  readonly name: string
  readonly maxEntries: number
  /** Of all values together, as JSON. */
  readonly maxCharacters: number
  readonly maxAgeMillis: number
}

/** Bounded key-value stores, in memory or in PostgreSQL. Use `openStore`. */
export class Stores extends Context.Tag("Stores")<
  Stores,
  { readonly open: (bounds: Bounds) => Omit<Store<string>, "set"> }
>() {}

export const digest = (text: string): string => createHash("sha256").update(text).digest("base64url")

/** Keys are stored as digests, so they can be long or secret. A value that `schema` cannot read counts as absent. */
export const openStore = <A, I>(schema: Schema.Schema<A, I>, bounds: Bounds): Effect.Effect<Store<A>, never, Stores> =>
  Effect.map(Stores, (stores) => {
    const texts = stores.open(bounds)
    const decode = Option.flatMap(Schema.decodeOption(Schema.parseJson(schema)))
    const encode = Schema.encodeSync(Schema.parseJson(schema))
    const update: Store<A>["update"] = (key, change) =>
      texts
        .update(digest(key), (text) => encode(change(decode(text))))
        .pipe(Effect.map(Schema.decodeSync(Schema.parseJson(schema))))
    return {
      get: (key) => Effect.map(texts.get(digest(key)), decode),
      set: (key, value) => Effect.asVoid(update(key, () => value)),
      update
    }
  })

export const boundedTexts = (bounds: Omit<Bounds, "name">) =>
  new LRUCache<string, string>({
    max: bounds.maxEntries,
    maxSize: bounds.maxCharacters,
    ttl: bounds.maxAgeMillis,
    sizeCalculation: (text) => text.length + 1
  })

export const MemoryStores = Layer.sync(Stores, () => {
  const opened = new Map<string, LRUCache<string, string>>()
  return {
    open: (bounds) => {
      const texts = opened.get(bounds.name) ?? boundedTexts(bounds)
      opened.set(bounds.name, texts)
      return {
        get: (key) => Effect.sync(() => Option.fromNullable(texts.peek(key))),
        update: (key, change) =>
          Effect.sync(() => {
            const text = change(Option.fromNullable(texts.peek(key)))
            texts.set(key, text)
            return text
          })
      }
    }
  }
})
