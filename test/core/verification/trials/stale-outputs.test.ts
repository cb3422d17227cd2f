import { expect, test } from "vitest";
import { findStaleOutputs } from "../../../../src/core/verification/trials/stale-outputs.ts";

test("an output is stale only if it resembles a removed source more than any other", () => {
  const stale = ["dist/cache/index.js", "dist/cache/index.d.ts", "dist/cache/index.js.map", "build/CartTest$1.class"];
  const current = ["dist/index.js", "dist/http/index.js", "dist/cache/indexer.js"];
  const removed = ["src/cache/index.ts", "src/test/CartTest.java"];
  expect(findStaleOutputs([...stale, ...current], removed, ["src/index.ts", "src/http/index.ts"])).toEqual(stale);
});
