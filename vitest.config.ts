import { readFileSync } from "node:fs"
import { defineConfig } from "vitest/config"

/** Prompts and Python sources are imported as text, as they are in the bundle. */
const filesAsText = {
  name: "files-as-text",
  load: (id: string) => (/\.(md|py)$/.test(id) ? `export default ${JSON.stringify(readFileSync(id, "utf8"))}` : null)
}

export default defineConfig({
  plugins: [filesAsText],
  test: {
    include: ["test/**/*.test.ts"],
    // Many tests start real programs; these only stop a hung one.
    testTimeout: 120_000,
    hookTimeout: 600_000,
    coverage: {
      provider: "v8",
      include: ["src/**/*.ts"],
      reporter: ["text-summary", "json-summary"],
      thresholds: { lines: 80 }
    }
  }
})
