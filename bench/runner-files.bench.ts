// The built test runner with large attachments, and with files that are made to exhaust it. Start-up is included.
import { writeFileSync } from "node:fs"
import { createServer } from "node:http"
import type { AddressInfo } from "node:net"
import { join } from "node:path"
import { deflateSync } from "node:zlib"
import { startModel } from "../test/support/model.ts"
import { docx, pdf, xlsx } from "../test/support/office.ts"
import { PURPLE } from "../test/support/serverProcess.ts"
import { against } from "./support/load.ts"
import { inFolder, measure, summaryOf } from "./support/program.ts"

const MB = 2 ** 20
const HEAD = "name: bench\nmodel: { provider: openai, name: gpt-4o-mini }\ninstructions: { inline: Answer. }\n"
const SENTENCE = "Every repair carries a warranty of ninety days."
const PAGE = `BT /F 10 Tf 12 TL 50 750 Td ${`(${SENTENCE}) ' `.repeat(55)} ET`.padEnd(50_000)

const filled = (piece: string, bytes: number) => piece.repeat(bytes / piece.length)

/** Office files are stored without compression, so that the size on disk is the size of the XML. */
const KINDS: Record<string, readonly [type: string, make: (bytes: number) => string | Uint8Array]> = {
  txt: ["text", (bytes) => filled(`${SENTENCE}\n`, bytes)],
  html: ["text", (bytes) => `<html>${filled(`<p>${SENTENCE}</p>\n`, bytes)}`],
  csv: ["csv", (bytes) => filled(`Chain,7,"${SENTENCE}"\n`, bytes)],
  docx: ["word", (bytes) => docx(filled(`<w:p><w:r><w:t>${SENTENCE}</w:t></w:r></w:p>`, bytes), {}, 0)],
  xlsx: ["excel", (bytes) => xlsx(filled(`<row><c><v>7</v></c><c t="str"><v>${SENTENCE}</v></c></row>`, bytes), 0)],
  pdf: ["pdf", (bytes) => pdf(Array.from({ length: bytes / PAGE.length }, () => PAGE))]
}

const attaching = (file: object) => `${HEAD}test_cases: [{ input: Summarise., files: [${JSON.stringify(file)}] }]\n`

const aliasBomb = () => {
  const levels = Array.from({ length: 30 }, (_, level) => `  - &l${level + 1} [${`*l${level}, `.repeat(9)}]\n`)
  return `${HEAD}observability:\n  - &l0 [lol]\n${levels.join("")}`
}

const startEndlessServer = async () => {
  const chunk = Buffer.alloc(MB, "a")
  const server = createServer((_, response) => response.on("drain", () => response.write(chunk)).write(chunk))
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve).unref())
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`
}

export const run = () =>
  inFolder(async (folder) => {
    const model = await startModel("Done.", { record: false })
    const test = async (agent: string, nodeArgs: Array<string>, outcome: RegExp) => {
      writeFileSync(join(folder, "agent.yaml"), agent)
      const measured = await measure(folder, [...nodeArgs, PURPLE, "test"], model.env)
      if (!outcome.test(measured.output)) throw new Error(`Expected ${outcome}, and got:\n${measured.output}`)
      return measured
    }
    const attach = (type: string, path: string, content: string | Uint8Array) => {
      writeFileSync(join(folder, path), content)
      return attaching({ type, path })
    }

    try {
      console.log("One attachment of 10 MB, then of 100 MB, cut to a context of 128,000 tokens.")
      for (const [ending, [type, make]] of Object.entries(KINDS)) {
        const sized = (megabytes: number) =>
          test(attach(type, `file.${ending}`, make(megabytes * MB)), [], /1\/1 passed/)
        const [small, large] = [await sized(10), await sized(100)]
        const ratio = large.seconds / small.seconds
        const figure = `${small.seconds.toFixed(2)} s, then ${summaryOf(large)}; ${ratio.toFixed(1)} times`
        against(ending, figure, "at most 10 times", ratio <= 10)
      }

      console.log("\nRefusals, with the heap capped at 128 MB.")
      const zeros = Buffer.alloc(1000 * MB, " ")
      const packed = deflateSync(zeros, { level: 1 })
      for (const [label, agent, refusal, mostMegabytes] of [
        ["Zip bomb of 1 GB", attach("word", "bomb.docx", docx("", { "word/document.xml": zeros }, 1)), /zip bomb/, 256],
        ["YAML alias bomb", aliasBomb(), /alias bomb/, 256],
        ["Endless download", attaching({ type: "text", url: await startEndlessServer() }), /over the limit/, 256],
        ["PDF stream of 1 GB", attach("pdf", "bomb.pdf", pdf([packed], "/Filter /FlateDecode")), /more memory/, 1024]
      ] as const) {
        const measured = await test(agent, ["--max-old-space-size=128"], refusal)
        against(label, summaryOf(measured), `under ${mostMegabytes} MB`, measured.megabytes < mostMegabytes)
      }
    } finally {
      await model.close()
    }
  })
