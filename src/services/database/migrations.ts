import type { ClientBase } from "pg"

/**
 * A migration's version is its place in this list, from 1. Only ever append, and only add to the schema: during a
 * rolling update, the release before still runs on it.
 */
const MIGRATIONS = [
  `create table purple_tasks (
     id text collate "C" primary key,
     caller text not null,
     context_id text not null,
     state text not null,
     message_key text unique,
     updated_at bigint not null,
     held_until timestamptz not null,
     record text not null
   );
   create index on purple_tasks (caller, updated_at, id);
   create index on purple_tasks (held_until) where state = 'working';

   create table purple_entries (
     store text not null,
     key text not null,
     value text not null,
     characters integer not null,
     expires_at timestamptz not null,
     primary key (store, key)
   );

   create table purple_rate_limits (key varchar(255) primary key, points integer not null default 0, expire bigint);`
]

/** Run it in a transaction, whose lock makes replicas that start together take turns. */
export const migrate = async (client: ClientBase): Promise<void> => {
  await client.query("select pg_advisory_xact_lock(hashtextextended('purple_migrations', 0))")
  await client.query(
    "create table if not exists purple_migrations (version integer primary key, applied_at timestamptz not null default now())"
  )
  for (const [index, migration] of MIGRATIONS.entries()) {
    const claim = await client.query("insert into purple_migrations values ($1) on conflict do nothing", [index + 1])
    if (claim.rowCount === 1) await client.query(migration)
  }
}
