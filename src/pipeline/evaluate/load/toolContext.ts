import type { Place } from "../../../analysis/evaluate/config/Place.ts"
import type { ModelSettings } from "../../../domain/evaluate/model.ts"
import type { ModelResolver } from "./models.ts"
import type { Sources } from "./sources.ts"

/** What reading an agent's tools draws on. */
export interface ToolContext {
  readonly sources: Sources
  readonly models: ModelResolver
  readonly agent: Place
  readonly configFiles: ReadonlyArray<Place>
  /** The agent's own model, unless that has a problem. */
  readonly model: ModelSettings | undefined
}
