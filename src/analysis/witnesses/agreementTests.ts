import type { ModelTest } from "../modelTests/separateTests.ts"
import type { PythonTools } from "../python/syntax.ts"
import type { Target } from "../spec/Spec.ts"
import type { ExampleTest } from "../suite/exampleTests.ts"
import type { Piece } from "../suite/resolve.ts"
export const agreementTests = (
  _p: PythonTools,
  _t: Target,
  _e: ReadonlyArray<ExampleTest>,
  _m: ReadonlyArray<ModelTest>,
  _n: string,
  _u: (w: string) => string
): Array<Piece> => []
