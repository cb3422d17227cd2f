import { homedir } from "node:os";
import { getAgentDir } from "@earendil-works/pi-coding-agent";
import type { Format2SnapshotReader } from "../../core/migrations/index.ts";
import { SnapshotService } from "../../snapshots/index.ts";
import { readManifest } from "../../snapshots/manifest-store.ts";

/** Returns a reader, for migrations, of the snapshots that an earlier release took of the project in `cwd`. */
export function createLegacySnapshotReader(cwd: string): Format2SnapshotReader {
  const agentDir = getAgentDir();
  const opened = new Map<string, Promise<SnapshotService>>();
  return {
    read: (id) => readManifest(agentDir, id),
    async compare(from, to, known) {
      const [store = ""] = to.split("/");
      const { root } = await readManifest(agentDir, to);
      const opening =
        opened.get(store) ??
        SnapshotService.open({ cwd, agentDir, homeDir: homedir(), store, root, storesBlobs: true });
      opened.set(store, opening);
      const snapshots = await opening;
      const [earlier, later] = await Promise.all([snapshots.loadSnapshot(from), snapshots.loadSnapshot(to)]);
      const committed = [...later.repositories].some(([directory, { head }]) => {
        const before = earlier.repositories.get(directory);
        return before !== undefined && head !== before.head;
      });
      return { changes: await snapshots.compareSnapshots(earlier, later, known), committed };
    },
  };
}
