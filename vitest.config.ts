import { readFileSync } from "node:fs"
import { defineConfig } from "vitest/config"

/** Prompts are imported as text, as they are in the bundle. */
const markdownAsText = {
  name: "markdown-as-text",
  load: (id: string) => (id.endsWith(".md") ? `export default ${JSON.stringify(readFileSync(id, "utf8"))}` : null)
}

export default defineConfig({
  plugins: [markdownAsText],
  test: {
    include: ["test/**/*.test.ts"],
    // Many tests start real programs; these only stop a hung one.
    testTimeout: 120_000,
    hookTimeout: 600_000,
    coverage: { provider: "v8", include: ["src/**/*.ts"], reporter: ["text-summary", "json-summary"] }
  }
})
