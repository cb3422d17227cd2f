import { cargoTestAdapter } from "./adapters/cargo-test.ts";
import { goTestAdapter } from "./adapters/go-test.ts";
import { jestAdapter } from "./adapters/jest.ts";
import { junitAdapter } from "./adapters/junit.ts";
import { mochaAdapter } from "./adapters/mocha.ts";
import { nodeTestAdapter } from "./adapters/node-test.ts";
import { pytestAdapter } from "./adapters/pytest.ts";
import { unittestAdapter } from "./adapters/unittest.ts";
import { vitestAdapter } from "./adapters/vitest.ts";
import type { RunnerAdapter } from "./runner-adapter.ts";

/** The TAP adapter is in `src/test-reports`, because its parser requires Node.js modules. */
export const RUNNER_ADAPTERS: readonly RunnerAdapter[] = [
  nodeTestAdapter,
  vitestAdapter,
  jestAdapter,
  mochaAdapter,
  pytestAdapter,
  unittestAdapter,
  goTestAdapter,
  cargoTestAdapter,
  junitAdapter,
];
