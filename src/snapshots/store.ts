import { existsSync } from "node:fs";
import { mkdir, stat } from "node:fs/promises";
import { delimiter, join } from "node:path";
import { writeFileAtomic } from "../fs/atomic-write.ts";
import { computeShortHash } from "../fs/hash.ts";
import { renewRetention } from "../fs/prune.ts";
import { type GitOptions, NULL_DEVICE } from "./git.ts";
import { getStoresDirectory } from "./prune.ts";

/** The name is read from a session file, so it is validated against path traversal. */
const STORE_NAME = /^v\d+-[0-9a-f-]+$/;

/** A bare git repository with one plan's blobs and manifests. It is private to the user, and pruned as a unit. */
export class SnapshotStore {
  readonly name: string;
  readonly directory: string;

  constructor(agentDir: string, name: string) {
    if (!STORE_NAME.test(name)) throw new Error("the snapshot store's name is invalid");
    this.name = name;
    this.directory = join(getStoresDirectory(agentDir), name);
  }

  static getNameForPlan(planId: string): string {
    return `v2-${computeShortHash(planId, 12)}`;
  }

  /** Creates the store if it is missing, as after pruning. Resolves to whether it was created. */
  async ensureExists(): Promise<boolean> {
    if (existsSync(join(this.directory, "HEAD"))) return false;
    for (const part of ["objects/pack", "refs", "records"]) {
      await mkdir(join(this.directory, part), { recursive: true, mode: 0o700 });
    }
    await writeFileAtomic(join(this.directory, "HEAD"), "ref: refs/heads/none\n", 0o600);
    return true;
  }

  /** Renews the retention period. */
  markUsed(): void {
    renewRetention(join(this.directory, "records"));
  }

  async getCreationTime(): Promise<number> {
    return (await stat(join(this.directory, "HEAD"))).mtimeMs;
  }

  /** Never write objects with `alternates` set: git would touch the alternate's file instead of copying it. */
  getGitOptions(alternates: readonly string[] = []): GitOptions {
    return {
      cwd: this.directory,
      env: {
        GIT_DIR: this.directory,
        GIT_CONFIG_GLOBAL: NULL_DEVICE,
        GIT_CONFIG_NOSYSTEM: "1",
        GIT_LITERAL_PATHSPECS: "1",
        GIT_ALTERNATE_OBJECT_DIRECTORIES: alternates.map((directory) => JSON.stringify(directory)).join(delimiter),
      },
      config: { "core.bare": "true", "core.compression": "1", "core.sharedRepository": "0600" },
    };
  }
}
