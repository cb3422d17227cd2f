// A setup file that replaces the frozen `SNAPSHOT_LIMITS` with a copy, which `BuildHarness` overrides for each test.
import { vi } from "vitest";

vi.mock("../../src/core/state/limits.ts", async (importOriginal) => {
  const original = await importOriginal();
  return { ...original, SNAPSHOT_LIMITS: { ...original.SNAPSHOT_LIMITS } };
});
