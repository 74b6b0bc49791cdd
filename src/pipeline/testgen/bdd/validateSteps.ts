import * as Either from "effect/Either"
import type { Feature } from "../../../analysis/gherkin/read/feature.ts"
import { bindingProblem } from "../../../analysis/gherkin/prove/proof.ts"
import { mentions } from "../../../analysis/gherkin/mend/replyCode.ts"
import { BDD_NAMES, renderStepFile } from "../../../analysis/gherkin/bind/stepFile.ts"
import type { StepCode } from "../../../analysis/gherkin/bind/stepFile.ts"
import { quoted } from "../../../analysis/gherkin/wording.ts"
import { boundName } from "../../../analysis/python/imports.ts"
import { polish } from "../../../analysis/python/polish.ts"
import type { PythonTools } from "../../../analysis/python/syntax.ts"
import type { Job, Suite, Warning } from "../../../domain/testgen.ts"

const guessedNames = ({ subject }: StepCode, { spec }: Feature): ReadonlyArray<Warning> => {
  const guessed = [
    ...new Set(subject.flatMap(({ name }) => (name === undefined || mentions(spec, name) ? [] : [name])))
  ]
  const message = `The feature does not name ${guessed.map(quoted).join(" or ")}, so the model guessed the module's interface; describe it under "Feature:".`
  return guessed.length === 0 ? [] : [{ code: "interface_guessed", message }]
}

/** Writes the file, and proves the very text that will be served. The left side says what the proof found. */
export const validateSteps = (
  python: PythonTools,
  feature: Feature,
  job: Job,
  code: StepCode
): Either.Either<Suite, string> => {
  const tests = polish(python, renderStepFile(feature, job, code), BDD_NAMES)
  const error = python.syntaxError(tests)
  if (error !== undefined) return Either.left(`the file is not valid Python 3.11: ${error.message}`)
  const subjectNames = new Set(code.subject.map((item) => boundName({ ...item, module: job.module })))
  const problem = bindingProblem(python.parse(tests).root, feature, subjectNames)
  return problem === undefined ? Either.right({ tests, warnings: guessedNames(code, feature) }) : Either.left(problem)
}
