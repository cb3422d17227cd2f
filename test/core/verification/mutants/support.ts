import { WASM_DIRECTORY } from "../../../../scripts/bundle/mutant-worker.ts";
import { generateMutants } from "../../../../src/core/verification/mutants/generate-mutants.ts";
import { createParse } from "../../../../src/pi/verification/mutation/parser.ts";

export const parse = createParse(WASM_DIRECTORY);

export const mutateChange = (path: string, before: string, after: string, isRefactoring = false) =>
  generateMutants({ changes: [{ path, before, after }], isRefactoring }, parse);
