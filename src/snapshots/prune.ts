// Every Pi startup loads this module, so it imports no other snapshot module.

import { stat } from "node:fs/promises";
import { join } from "node:path";
import { isRetentionExpired } from "../core/state/limits.ts";
import { pruneDirectory } from "../fs/prune.ts";

export const getStoresDirectory = (agentDir: string): string => join(agentDir, "pi-plan", "checkpoints");

/** Deletes the snapshot stores that were unused for `RETENTION_DAYS`. */
export function pruneStores(agentDir: string): Promise<void> {
  return pruneDirectory(getStoresDirectory(agentDir), async (directory) => {
    const stats = await stat(join(directory, "records")).catch(() => stat(directory));
    return isRetentionExpired(stats.mtimeMs, Date.now());
  });
}
