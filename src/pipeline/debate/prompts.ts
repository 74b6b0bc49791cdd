import again from "../../../prompts/debate/again.md"
import defence from "../../../prompts/debate/defence.md"
import earlier from "../../../prompts/debate/earlier.md"
import evidence from "../../../prompts/debate/evidence.md"
import exampleCon from "../../../prompts/debate/example-con.md"
import examplePro from "../../../prompts/debate/example-pro.md"
import rebuttal from "../../../prompts/debate/rebuttal.md"
import repair from "../../../prompts/debate/repair.md"
import speech from "../../../prompts/debate/speech.md"
import system from "../../../prompts/debate/system.md"
import { isPoint } from "../../analysis/debate/blocks.ts"
import { type Flaw, MISSING, NO_REASON } from "../../analysis/debate/check.ts"
import { labelOf } from "../../analysis/debate/layout.ts"
import { excerpt } from "../../analysis/debate/words.ts"
import { asData, fill } from "../../analysis/prompt.ts"
import type { Message } from "../../domain/chat.ts"
import { type Brief, type Length, SLOTS, type Slot, type Stance, TARGET_WORDS } from "../../domain/debate.ts"

const EXAMPLE_MOTION = "Museums should stay open late"
const EXAMPLE_WORDS = 80
const OPPONENT_CHARACTERS = 6_000

/** What no speech may recite. */
export const INSTRUCTIONS = [system, speech, rebuttal, defence, earlier, repair, examplePro, exampleCon].join("\n")

const DEPTH: Readonly<Record<Length, string>> = {
  short: "",
  standard: " (three sentences to a point)",
  extended: " (six sentences to a point)"
}

const request = (topic: string, stance: Stance, words: number, depth = "", material: Array<string> = []): string =>
  fill(speech, {
    motion: asData("motion", topic),
    material: material.map((part) => `\n${part}\n`).join(""),
    stance,
    verdict: stance === "Pro" ? "right" : "wrong",
    words: String(words),
    depth
  })

const materialOf = (brief: Brief): Array<string> => {
  const { speech: heard, target, defend } = brief.rebuttal ?? {}
  const supplied = brief.evidence.map(({ source, text }) => `${source}: ${text}`).join("\n")
  return [
    supplied && fill(evidence, { evidence: asData("evidence", supplied) }),
    brief.claims.length > 0 && fill(earlier, { claims: asData("earlier", brief.claims.join("\n")) }),
    target &&
      fill(rebuttal, {
        speech: heard === undefined ? "" : asData("opponent", excerpt(heard, OPPONENT_CHARACTERS)),
        target: asData("claim", target)
      }),
    defend && fill(defence, { claim: asData("ours", defend) })
  ]
    .filter((part) => typeof part === "string" && part !== "")
    .map(String)
}

const briefRequest = (brief: Brief): string =>
  request(brief.topic, brief.stance, TARGET_WORDS[brief.length], DEPTH[brief.length], materialOf(brief))

const exampleRequest = (stance: Stance): string => request(EXAMPLE_MOTION, stance, EXAMPLE_WORDS)

const exampleFor = (stance: Stance): string => (stance === "Pro" ? examplePro : exampleCon).trim()

/** Small models ignore a layout that is described, and follow one that they seem to have just used. */
export const speechMessages = (brief: Brief, lastFlaw?: Flaw): Array<Message> => {
  const reminder = lastFlaw && fill(again, { flaw: lastFlaw, label: labelOf("position", brief.stance) })
  return [
    { role: "system", content: system.trim() },
    { role: "user", content: exampleRequest(brief.stance) },
    { role: "assistant", content: exampleFor(brief.stance) },
    { role: "user", content: reminder ? `${briefRequest(brief)} ${reminder}` : briefRequest(brief) }
  ]
}

export const nameOf = (slot: Slot): string => (isPoint(slot) ? `point ${slot.slice(-1)}` : slot)

export interface Broken {
  readonly slot: Slot
  readonly flaw: Flaw
  /** The sections that have gone out, and then the broken one. */
  readonly draft: string
}

const repairRequest = (asked: string, stance: Stance, { slot, flaw, draft }: Broken): string =>
  fill(repair, {
    request: asked,
    draft: asData("draft", draft),
    part: nameOf(slot),
    flaw,
    label: labelOf(slot, stance),
    rule: isPoint(slot) ? ' and holds the word "because"' : ""
  })

/** Shows the same section being repaired in the example first, for the same reason. */
export const repairMessages = (brief: Brief, broken: Broken): Array<Message> => {
  const { slot } = broken
  const line = exampleFor(brief.stance).split(/\n+/)[SLOTS.indexOf(slot)] ?? ""
  const shown: Broken = isPoint(slot)
    ? { slot, flaw: NO_REASON, draft: line.replace(", because", ";") }
    : { slot, flaw: MISSING, draft: labelOf(slot, brief.stance) }
  return [
    { role: "system", content: system.trim() },
    { role: "user", content: repairRequest(exampleRequest(brief.stance), brief.stance, shown) },
    { role: "assistant", content: line },
    { role: "user", content: repairRequest(briefRequest(brief), brief.stance, broken) }
  ]
}
