import { getDocumentProxy } from "unpdf"
import { DocumentError } from "../../domain/evaluate/errors.ts"
import type { MarkdownWriter } from "./MarkdownWriter.ts"
import { headingLevels, linesOf, pageBlocks } from "./pdfLayout.ts"
import type { Line, PlacedText } from "./pdfLayout.ts"
import { selectPages } from "./selection.ts"

type Pdf = Awaited<ReturnType<typeof getDocumentProxy>>

const MAX_LISTED_PAGES = 20

const open = (bytes: Uint8Array): Promise<Pdf> =>
  // PDF.js refuses a Buffer, and takes over the memory of what it is given.
  getDocumentProxy(new Uint8Array(bytes), { verbosity: 0 }).catch((error: unknown) => {
    if (!(error instanceof Error && error.name === "PasswordException")) throw error
    throw new DocumentError({ message: "is an encrypted PDF; save a copy without a password." })
  })

const placedText = async (pdf: Pdf, number: number): Promise<Array<PlacedText>> => {
  const page = await pdf.getPage(number)
  const { items } = await page.getTextContent()
  page.cleanup()
  return items.flatMap((item) => {
    if (!("str" in item)) return []
    const [a = 1, b = 0, c = 0, d = 1, e = 0, f = 0] = item.transform.map(Number)
    // Positions are taken along and across the text's own direction, so that a turned page reads like any other.
    const angle = Math.atan2(b, a)
    const [x, y] = [e * Math.cos(angle) + f * Math.sin(angle), f * Math.cos(angle) - e * Math.sin(angle)]
    return [{ text: item.str, x, y, width: item.width, size: Math.hypot(c, d) || 1 }]
  })
}

export const writePdf = async (
  bytes: Uint8Array,
  selected: ReadonlyArray<number> | undefined,
  out: MarkdownWriter
): Promise<void> => {
  const pdf = await open(bytes)
  const pages = new Map<number, Array<Line>>()
  try {
    let characters = 0
    for (const number of selectPages(selected, pdf.numPages, "page")) {
      if (out.stopsHere(characters)) break
      const pieces = await placedText(pdf, number)
      characters += pieces.reduce((sum, piece) => sum + piece.text.length, 0)
      pages.set(number, linesOf(pieces))
    }
  } finally {
    await pdf.loadingTask.destroy()
  }
  const blank = [...pages].filter(([, lines]) => lines.length === 0).map(([number]) => number)
  if (blank.length === pages.size) {
    throw new DocumentError({
      message: "has no text on the pages read, as in a scanned PDF; run OCR on it, or attach its pages as images."
    })
  }
  if (blank.length > 0) {
    const listed = blank.slice(0, MAX_LISTED_PAGES).join(", ") + (blank.length > MAX_LISTED_PAGES ? " and more" : "")
    out.warnings.push(`has no text on page ${listed}; a scanned page needs OCR.`)
  }
  const levelOf = headingLevels([...pages.values()].flat())
  for (const lines of pages.values()) for (const block of pageBlocks(lines, levelOf)) out.add(block)
}
