import type { IncomingMessage } from "node:http"

/** A request that has passed the access checks. */
export interface Call {
  readonly request: IncomingMessage
  /** Stands for the bearer token; empty when the server has none. */
  readonly caller: string
  /** The client's IP address, seen through any trusted proxies. */
  readonly address: string
}
