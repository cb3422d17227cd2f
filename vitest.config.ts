import { defineConfig } from "vitest/config";
import { REQUIREMENTS } from "./test/support/requirements.ts";

const fast = ["test/{core,ui}/**/*.test.{ts,tsx}", "test/docs.test.ts", "stories/**/*.test.{ts,tsx}"];
const e2e = ["test/e2e/**/*.test.ts", "test/support/*.test.ts"];
const delivery = ["test/install.test.ts", "test/demo.test.ts"];

export default defineConfig({
  test: {
    // An end-to-end test spends much of its time waiting for Pi, so three at a time suit even two cores.
    maxWorkers: 3,
    setupFiles: ["test/support/replace-imports.ts", "test/support/skip-unmet-requirements.ts"],
    tags: Object.keys(REQUIREMENTS).map((name) => ({ name })),
    // A CommonJS package's default export is then what Node and the build make it.
    deps: { interopDefault: false },
    projects: [
      // These use no git, sandbox or Pi, and keep no state, so they can share the modules that a worker has loaded.
      { extends: true, test: { name: "fast", include: fast, isolate: false, testTimeout: 30_000 } },
      {
        extends: true,
        test: {
          name: "system",
          setupFiles: ["test/support/mock-limits.ts"],
          include: ["test/**/*.test.{ts,tsx}"],
          exclude: [...fast, ...e2e, ...delivery],
          testTimeout: 60_000,
        },
      },
      {
        extends: true,
        test: { name: "e2e", include: e2e, globalSetup: "test/support/build-once.ts", testTimeout: 90_000 },
      },
      { extends: true, test: { name: "delivery", include: delivery, testTimeout: 300_000, hookTimeout: 300_000 } },
    ],
  },
});
