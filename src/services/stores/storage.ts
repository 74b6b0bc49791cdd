import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { UsageError } from "../../domain/errors.ts"
import { MemoryRateLimit, type RateLimit } from "../limits/RateLimit.ts"
import { Settings } from "../settings/Settings.ts"
import { MemoryStores, type Stores } from "./Stores.ts"
import type { TaskStore } from "./TaskStore.ts"
import { memoryTasks } from "./memoryTasks.ts"

export type Storage = TaskStore | Stores | RateLimit

/** What replicas share: in PostgreSQL when one is configured, and otherwise in this process. */
export const StorageLive: Layer.Layer<Storage, UsageError, Settings> = Layer.unwrapEffect(
  Effect.gen(function* () {
    const { databaseUrl } = yield* Settings
    if (databaseUrl === undefined) return Layer.mergeAll(memoryTasks(), MemoryStores, MemoryRateLimit)
    const { postgresStorage } = yield* Effect.promise(() => import("../database/storage.ts"))
    return postgresStorage(databaseUrl)
  })
)
