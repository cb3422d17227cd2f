import { statSync } from "node:fs";
import { vi } from "vitest";
import { createTestDirectory } from "./cleanup.ts";

/** How far the recorder allows a file's timestamp to lag behind `Date.now()`. */
export const TIMESTAMP_LAG_MS = 50;

/** Waits until a newly written file gets a timestamp more than `marginMs` after the time of this call. */
export async function waitForFileClock(marginMs = 0): Promise<void> {
  // `Date.now()` rounds down to a whole millisecond.
  const threshold = Date.now() + 1 + marginMs;
  const directory = createTestDirectory();
  await vi.waitUntil(
    () => {
      directory.write("probe", "probe");
      return statSync(directory.resolve("probe")).ctimeMs > threshold;
    },
    { interval: 5, timeout: 20_000 },
  );
}
