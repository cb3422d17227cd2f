// This module loads on every Pi startup, so it must not import the other storage modules.

import { stat } from "node:fs/promises";
import { join } from "node:path";
import { isRetentionExpired } from "../core/state/limits.ts";
import { pruneDirectory } from "../fs/prune.ts";

export const getBuildsDirectory = (agentDir: string): string => join(agentDir, "pi-plan", "builds");

/** Removes the persisted builds that no session has opened for 30 days. Each event updates the directory's mtime. */
export function pruneBuilds(agentDir: string): Promise<void> {
  return pruneDirectory(getBuildsDirectory(agentDir), async (directory) =>
    isRetentionExpired((await stat(directory)).mtimeMs, Date.now()),
  );
}
