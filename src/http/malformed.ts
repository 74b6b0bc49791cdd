import { randomUUID } from "node:crypto"
import { STATUS_CODES } from "node:http"
import { Socket } from "node:net"
import type { Duplex } from "node:stream"
import { STATUS_OF } from "./problems.ts"

const refusalOf = ({ code }: NodeJS.ErrnoException) => {
  if (code === "HPE_HEADER_OVERFLOW") return ["too_large", "The request's headers are over 16 KiB."] as const
  if (code === "ERR_HTTP_REQUEST_TIMEOUT") return ["invalid_request", "The request did not arrive in time."] as const
  return ["invalid_request", "The request is not valid HTTP/1.1."] as const
}

/** Node keeps the response that a socket is carrying here, and has no public way to ask. */
const isAnswering = (socket: Socket): boolean => Reflect.get(socket, "_httpMessage")?.headersSent === true

/** Answers what Node's HTTP parser refuses as every other failure is answered. Node's own answer has no body or id. */
export const refuseMalformed = (error: Error, socket: Duplex): void => {
  if (socket instanceof Socket && socket.writable && !isAnswering(socket)) {
    const [code, message] = refusalOf(error)
    const id = randomUUID()
    const body = JSON.stringify({ error: { code, message, request_id: id } })
    const head = [
      `HTTP/1.1 ${STATUS_OF[code]} ${STATUS_CODES[STATUS_OF[code]]}`,
      "content-type: application/json",
      `content-length: ${body.length}`,
      `x-request-id: ${id}`,
      "connection: close"
    ]
    socket.write(`${head.join("\r\n")}\r\n\r\n${body}`)
  }
  socket.destroy()
}
