// A stored task, as the A2A SDK's tasks and events.
import {
  type Artifact,
  Message,
  type Part,
  Role,
  type StreamResponse,
  type Task,
  TaskState,
  type TaskStatus
} from "@a2a-js/sdk"
import { type Answer, type Status, type TaskRecord, isWorking } from "../../domain/task.ts"

export const STATES: Readonly<Record<Status["state"], TaskState>> = {
  working: TaskState.TASK_STATE_WORKING,
  completed: TaskState.TASK_STATE_COMPLETED,
  canceled: TaskState.TASK_STATE_CANCELED,
  failed: TaskState.TASK_STATE_FAILED,
  rejected: TaskState.TASK_STATE_REJECTED
}

const textPart = (value: string): Part => ({
  content: { $case: "text", value },
  metadata: undefined,
  filename: "",
  mediaType: ""
})

const metadataOf = ({ status }: TaskRecord) => {
  if (status.state === "completed") return status.answer.metadata
  if (!("error" in status)) return undefined
  const { code, message, request_id: requestId } = status.error
  return { error: { code, message, requestId } }
}

/** A completed task has no status message: the debate judge would count it as part of the speech. */
const statusOf = (task: TaskRecord): TaskStatus => {
  const { status, progress } = task
  const text = "error" in status ? status.error.message : isWorking(task) ? progress.at(-1) : undefined
  return {
    state: STATES[status.state],
    timestamp: new Date(task.updatedAt).toISOString(),
    message:
      text === undefined
        ? undefined
        : {
            messageId: `${task.id}-${isWorking(task) ? progress.length : status.state}`,
            taskId: task.id,
            contextId: task.contextId,
            role: Role.ROLE_AGENT,
            parts: [textPart(text)],
            metadata: metadataOf(task),
            extensions: [],
            referenceTaskIds: []
          }
  }
}

const artifactOf = (task: TaskRecord, { name, text, metadata }: Answer): Artifact => ({
  artifactId: `${task.id}-answer`,
  name,
  description: "",
  parts: [textPart(text)],
  metadata,
  extensions: []
})

export const toTask = (task: TaskRecord, historyLength = 1): Task => ({
  id: task.id,
  contextId: task.contextId,
  status: statusOf(task),
  artifacts: task.status.state === "completed" ? [artifactOf(task, task.status.answer)] : [],
  history: task.message === undefined || historyLength === 0 ? [] : [Message.fromJSON(task.message)],
  metadata: metadataOf(task)
})

/** The task as it was after `count` working updates. */
export const rewound = (task: TaskRecord, count: number): TaskRecord => ({
  ...task,
  status: { state: "working" },
  progress: task.progress.slice(0, count)
})

export const taskEvent = (task: TaskRecord, historyLength?: number): StreamResponse => ({
  payload: { $case: "task", value: toTask(task, historyLength) }
})

export const statusEvent = (task: TaskRecord): StreamResponse => ({
  payload: {
    $case: "statusUpdate",
    value: { taskId: task.id, contextId: task.contextId, status: statusOf(task), metadata: metadataOf(task) }
  }
})

/** The events that take a client from `seen` to `task`. The answer is always one whole artifact. */
export const eventsSince = (seen: TaskRecord, task: TaskRecord): Array<StreamResponse> => {
  const events: Array<StreamResponse> = []
  for (let count = seen.progress.length + 1; count <= task.progress.length; count++)
    events.push(statusEvent(rewound(task, count)))
  if (task.status.state === "completed") {
    const artifact = artifactOf(task, task.status.answer)
    const value = {
      taskId: task.id,
      contextId: task.contextId,
      artifact,
      append: false,
      lastChunk: true,
      metadata: undefined
    }
    events.push({ payload: { $case: "artifactUpdate", value } })
  }
  return isWorking(task) ? events : [...events, statusEvent(task)]
}
