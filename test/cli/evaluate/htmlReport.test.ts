import { existsSync } from "node:fs"
import { delimiter, join } from "node:path"
import { pathToFileURL } from "node:url"
import { chromium } from "playwright-core"
import { expect, it, onTestFinished } from "vitest"
import { runAgent } from "../../support/runner.ts"

const executablePath = (process.env.PATH ?? "")
  .split(delimiter)
  .flatMap((folder) => ["chromium", "chromium-browser", "google-chrome"].map((name) => join(folder, name)))
  .find(existsSync)
if (executablePath === undefined && process.env.CI) throw new Error("CI needs Chromium on the PATH.")

const HOSTILE = '</pre><img src="http://127.0.0.1:1/x" onerror="document.title = 1"><script>document.title = 1</script>'

it.skipIf(executablePath === undefined)("is one page whose cases can be filtered and opened", async () => {
  const fields = {
    evaluations: { metrics: ["equality", { metric: "rouge", threshold: 0.5 }] },
    test_cases: [
      { name: "greets", input: "Hello", ground_truth: "Hi" },
      { name: "<b>quotes</b>", input: "Price?", ground_truth: "Twelve euros" },
      { name: "chats", turns: [{ input: "One", ground_truth: "Hi" }, { input: "Two" }] }
    ]
  }
  const { folder } = await runAgent(fields, ["Hi", HOSTILE, "Hi"], { output: "report.html" })
  // No name resolves, so the browser can reach nothing.
  const browser = await chromium.launch({ executablePath, args: ["--host-resolver-rules=MAP * ~NOTFOUND"] })
  onTestFinished(() => browser.close())
  const page = await browser.newPage({ viewport: { width: 380, height: 800 } })
  const events = []
  page.on("request", (request) => events.push(request.url()))
  for (const name of ["console", "pageerror"]) page.on(name, (event) => events.push(String(event)))
  const address = pathToFileURL(join(folder, "report.html")).href
  await page.goto(address)

  expect((await page.locator(".totals dd").allTextContents()).slice(0, 4)).toEqual(["66.7%", "3", "2", "1"])
  const row = page.getByRole("img", { name: "equality: mean 0.67" })
  const [track, mean] = await row.locator("rect").evaluateAll((bars) => bars.map((bar) => bar.getBBox().width))
  expect(mean / track).toBeCloseTo(2 / 3, 2)

  const shown = page.locator(".case:visible")
  await page.getByLabel("Filter by text").fill("TWO")
  expect(await shown.locator("summary").allInnerTexts()).toEqual([expect.stringContaining("chats")])
  await page.getByLabel("Filter by text").fill("")
  await page.getByLabel("Filter by result").selectOption("failed")
  expect(await page.locator("#shown").textContent()).toBe("1 of 3 shown")

  const reply = page.getByText(HOSTILE)
  expect(await reply.isVisible()).toBe(false)
  await shown.getByText("<b>quotes</b>").click()
  expect(await reply.isVisible()).toBe(true)
  expect([events, await page.title()]).toEqual([[address], "Test report: Shop Agent"])
  expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(380)
})
