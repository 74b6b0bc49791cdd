import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import { LRUCache } from "lru-cache"
import { type TaskRecord, isWorking } from "../../domain/task.ts"
import type { Bounds } from "./Stores.ts"
import { type TaskQuery, TaskStore, makeSignals } from "./TaskStore.ts"

interface Entry {
  readonly task: TaskRecord
  readonly messageKey: string | undefined
}

type Position = NonNullable<TaskQuery["after"]>

const newestFirst = (a: Position, b: Position): number =>
  b.updatedAt - a.updatedAt || (a.id === b.id ? 0 : a.id < b.id ? 1 : -1)

const matches = (query: TaskQuery, task: TaskRecord): boolean =>
  task.caller === query.caller &&
  task.contextId === (query.contextId ?? task.contextId) &&
  task.status.state === (query.state ?? task.status.state) &&
  task.updatedAt >= (query.updatedSince ?? 0)

export const memoryTasks = (
  bounds: Omit<Bounds, "name"> = { maxEntries: 5000, maxCharacters: 8_000_000, maxAgeMillis: 3_600_000 }
): Layer.Layer<TaskStore> =>
  Layer.sync(TaskStore, () => {
    const signals = makeSignals()
    const idByMessage = new Map<string, string>()
    const forget = ({ task, messageKey = "" }: Entry) => {
      if (idByMessage.get(messageKey) === task.id) idByMessage.delete(messageKey)
    }
    const shelf = (share: number) =>
      new LRUCache<string, Entry>({
        max: Math.ceil(bounds.maxEntries * share),
        maxSize: Math.ceil(bounds.maxCharacters * share),
        ttl: bounds.maxAgeMillis,
        sizeCalculation: (entry) => JSON.stringify(entry).length,
        dispose: forget
      })
    // Working tasks are bounded by the queue. Rejections are kept apart, so that a flood of them evicts no answer.
    const working = new Map<string, Entry>()
    const finished = shelf(1)
    const rejected = shelf(1 / 4)

    const entryOf = (id: string) => working.get(id) ?? finished.peek(id) ?? rejected.peek(id)
    const byMessage = (messageKey = "") => entryOf(idByMessage.get(messageKey) ?? "")?.task

    const save = (entry: Entry): TaskRecord => {
      const { task } = entry
      const home = isWorking(task) ? working : task.status.state === "rejected" ? rejected : finished
      working.delete(task.id)
      home.set(task.id, entry)
      if (task.status.state === "failed" || !home.has(task.id)) forget(entry)
      signals.wake(task.id)
      return task
    }

    return {
      create: (task, messageKey) =>
        Effect.sync(() => {
          const first = byMessage(messageKey)
          if (first !== undefined) return first
          if (messageKey !== undefined) idByMessage.set(messageKey, task.id)
          return save({ task, messageKey })
        }),
      findByMessage: (messageKey) => Effect.sync(() => Option.fromNullable(byMessage(messageKey))),
      get: (id) => Effect.sync(() => Option.fromNullable(entryOf(id)?.task)),
      update: (id, change) =>
        Effect.sync(() =>
          Option.map(Option.fromNullable(entryOf(id)), ({ task, messageKey }) =>
            isWorking(task) ? save({ task: change(task), messageKey }) : task
          )
        ),
      list: (query) =>
        Effect.sync(() => {
          const { after, limit } = query
          const all = [...working.values(), ...finished.values(), ...rejected.values()]
            .flatMap(({ task }) => (matches(query, task) ? task : []))
            .sort(newestFirst)
          const tasks = all.filter((task) => after === undefined || newestFirst(after, task) < 0).slice(0, limit)
          return { tasks, total: all.length }
        }),
      hold: () => Effect.void,
      watch: signals.watch
    }
  })
