import { type ProcessOptions, type ServerProcess, spawnServer } from "../../test/support/serverProcess.ts"

/** Runs `use` against the built `purple serve`, which is stopped afterwards. */
export const withServer = async <A>(
  options: ProcessOptions,
  use: (server: ServerProcess) => Promise<A>
): Promise<A> => {
  const server = await spawnServer(options)
  try {
    return await use(server)
  } finally {
    await server.stop()
  }
}

export const residentMegabytes = async (server: ServerProcess) =>
  (await server.metric("process_resident_memory_bytes")) / 1e6
