// Both stances of 30 motions on the configured model: how many speeches are delivered, repaired and judged coherent.
// Options: --length short|standard|extended, --motions N, --parallel N, --out FILE.jsonl, --no-judge
import { appendFileSync, readFileSync, writeFileSync } from "node:fs"
import { parseArgs } from "node:util"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as LogLevel from "effect/LogLevel"
import * as Logger from "effect/Logger"
import * as Schema from "effect/Schema"
import { asData } from "../src/analysis/prompt.ts"
import { localDebater } from "../src/cli/debate/layers.ts"
import { Debater } from "../src/pipeline/debate/Debater.ts"
import { askJson } from "../src/pipeline/debate/askJson.ts"
import { loadSettings } from "../src/services/settings/load.ts"
import { hasStructure } from "../test/support/speech.ts"

const MOTIONS = readFileSync(new URL("motions.txt", import.meta.url), "utf8")
  .trim()
  .split("\n")
const Opinion = Schema.Struct({ coherent: Schema.Boolean })

const isCoherent = (topic: string, speech: string) =>
  askJson(
    `${asData("motion", topic)}\n\n${asData("speech", speech)}\n\nA speech is coherent if it is about the motion, all ` +
      `its points support its own position, and its reasons make sense. Answer in JSON: {"coherent": true or false}`,
    Opinion
  ).pipe(Effect.match({ onSuccess: ({ coherent }) => coherent, onFailure: () => false }))

export const run = async (args: Array<string>) => {
  const { values } = parseArgs({
    args,
    options: {
      length: { type: "string", default: "standard" },
      motions: { type: "string", default: String(MOTIONS.length) },
      parallel: { type: "string", default: "4" },
      out: { type: "string" },
      "no-judge": { type: "boolean", default: false }
    }
  })
  const concurrency = Number(values.parallel)
  const motions = MOTIONS.slice(0, Number(values.motions))
  const settings = await Effect.runPromise(loadSettings({}))
  if (values.out) writeFileSync(values.out, "")

  const attempt = (topic: string, stance: string) =>
    Effect.flatMap(Debater, (debater) => debater.speak({ topic, stance, length: values.length }, { caller: "" })).pipe(
      Effect.match({
        onSuccess: (speech) => ({ topic, stance, speech, error: undefined }),
        onFailure: ({ _tag, message }) => ({ topic, stance, speech: undefined, error: { _tag, message } })
      }),
      Effect.tap((row) => values.out && appendFileSync(values.out, `${JSON.stringify(row)}\n`))
    )

  const measure = Effect.gen(function* () {
    // One stance after the other, so that a local server reuses the prompt's common start.
    const attempts = ["Pro", "Con"].flatMap((stance) => motions.map((topic) => attempt(topic, stance)))
    const rows = yield* Effect.all(attempts, { concurrency })
    const delivered = rows.flatMap(({ topic, speech }) => (speech ? [{ topic, ...speech }] : []))
    const repaired = (kind) => delivered.filter(({ metadata }) => kind(metadata.repairs)).length
    const words = delivered.map(({ text }) => text.split(/\s+/).length).sort((one, other) => one - other)
    console.log(`${settings.model}, ${values.length} speeches`)
    console.table({
      asked: rows.length,
      delivered: delivered.length,
      "with the structure": delivered.filter(({ text, metadata }) => hasStructure(text, metadata.stance)).length,
      "as written": repaired(({ mended, rewritten }) => mended + rewritten === 0),
      "mended by code alone": repaired(({ mended, rewritten }) => mended > 0 && rewritten === 0),
      "with a section asked for again": repaired(({ rewritten }) => rewritten > 0),
      "refused as unsafe": rows.filter(({ error }) => error?._tag === "InvalidRequest").length,
      "failed the checks": rows.filter(({ error }) => error?._tag === "InvalidOutput").length,
      "model failed": rows.filter(({ error }) => error?._tag === "ModelError").length,
      "median words": words[words.length >> 1]
    })
    if (values["no-judge"]) return

    const passed = (speeches: typeof delivered) =>
      Effect.filter(speeches, ({ topic, text }) => isCoherent(topic, text), { concurrency }).pipe(
        Effect.map((coherent) => `${coherent.length} of ${speeches.length}`)
      )
    // A judge that also passes speeches on the wrong motion has measured nothing.
    const controls = delivered
      .slice(0, 10)
      .map((speech) => ({ ...speech, topic: "Cricket should be an Olympic sport" }))
    console.log(`Judged coherent by the same model: ${yield* passed(delivered)}`)
    console.log(`Controls, shown with the wrong motion, that it also passed: ${yield* passed(controls)}`)
  })
  await Effect.runPromise(
    measure.pipe(
      Effect.provide(Layer.merge(localDebater({ ...settings, concurrency }), Logger.minimumLogLevel(LogLevel.Warning)))
    )
  )
}
