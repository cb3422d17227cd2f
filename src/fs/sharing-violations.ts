// Windows cannot replace or delete a file while an editor, an indexer or a virus scanner has it open.
import { setTimeout as sleep } from "node:timers/promises";

const RETRY_DELAYS_MS = [25, 50, 100, 200, 400, 800];
const MAX_TOTAL_DELAY_MS = 5000;
const SHARING_VIOLATION_CODES = new Set<unknown>(["EBUSY", "EPERM", "EACCES"]);

export type RetryFunction = (operation: () => Promise<void>) => Promise<void>;

/** Returns a function that repeats `operation` after a sharing violation. Its calls share one limit on the total delay. */
export function createSharingViolationRetry(
  platform: NodeJS.Platform = process.platform,
  wait: (milliseconds: number) => Promise<void> = sleep,
): RetryFunction {
  let totalDelay = 0;
  return async (operation) => {
    for (let attempt = 0; ; attempt++) {
      try {
        return await operation();
      } catch (cause) {
        if (platform !== "win32" || !SHARING_VIOLATION_CODES.has(Object(cause).code)) throw cause;
        const delay = RETRY_DELAYS_MS[attempt];
        if (delay === undefined || totalDelay + delay > MAX_TOTAL_DELAY_MS)
          throw new Error("it is open in another program, or write-protected", { cause });
        totalDelay += delay;
        await wait(delay);
      }
    }
  };
}
