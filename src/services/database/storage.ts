import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import type * as Redacted from "effect/Redacted"
import { RateLimiterPostgres } from "rate-limiter-flexible"
import { RateLimit, makeRateLimit } from "../limits/RateLimit.ts"
import { Settings } from "../settings/Settings.ts"
import { Stores } from "../stores/Stores.ts"
import { Database, databaseLayer } from "./Database.ts"
import { postgresTasks } from "./tasks.ts"

const READ = "select value from purple_entries where store = $1 and key = $2 and expires_at > now()"

const WRITE = `
  insert into purple_entries (store, key, value, characters, expires_at)
  values ($1, $2, $3, $4, clock_timestamp() + $5::interval)
  on conflict (store, key) do update set value = $3, characters = $4, expires_at = excluded.expires_at`

const TRIM = `
  delete from purple_entries where store = $1 and key in (
    select key from purple_entries where store = $1 and key in (
      select key from (
        select key, expires_at, count(*) over newer as place, sum(characters) over newer as size
        from purple_entries where store = $1 window newer as (order by expires_at desc, key)
      ) ranked where expires_at <= now() or place > $2 or size > $3
    ) for update skip locked)`

const PostgresStores = Layer.effect(
  Stores,
  Effect.map(Database, (database) =>
    Stores.of({
      open: ({ name, maxEntries, maxCharacters, maxAgeMillis }) => ({
        get: (key) =>
          Effect.map(database.query<{ value: string }>(READ, [name, key]), (rows) =>
            Option.fromNullable(rows[0]?.value)
          ),
        update: (key, change) =>
          database.transaction(async (client) => {
            // There may be no row to lock yet.
            await client.query("select pg_advisory_xact_lock(hashtextextended($1, 0))", [`${name}:${key}`])
            const { rows } = await client.query<{ value: string }>(READ, [name, key])
            const text = change(Option.fromNullable(rows[0]?.value))
            await client.query(WRITE, [name, key, text, text.length, `${maxAgeMillis} milliseconds`])
            await client.query(TRIM, [name, maxEntries, maxCharacters])
            return text
          })
      })
    })
  )
)

const PostgresRateLimit = Layer.effect(
  RateLimit,
  Effect.gen(function* () {
    const { pool, query, failed } = yield* Database
    // With no limit to count, a request is still refused during an outage, so that every door answers alike.
    if ((yield* Settings).rateLimit === 0) return RateLimit.of({ consume: () => Effect.asVoid(query("select")) })
    return yield* makeRateLimit(
      (options) =>
        new RateLimiterPostgres({
          ...options,
          storeClient: pool,
          storeType: "pool",
          tableName: "purple_rate_limits",
          tableCreated: true
        }),
      failed
    )
  })
)

export const postgresStorage = (url: Redacted.Redacted, tasks = postgresTasks()) =>
  Layer.mergeAll(tasks, PostgresStores, PostgresRateLimit).pipe(Layer.provide(databaseLayer(url)))
