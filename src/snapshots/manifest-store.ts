// Stores snapshot manifests. Each is content-addressed, and is a delta against the previously saved manifest.

import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { isDeepStrictEqual, promisify } from "node:util";
import { gunzip, gzip } from "node:zlib";
import { RETENTION_DAYS, type SkipReason } from "../core/state/limits.ts";
import type { FileState } from "../core/state/operation.ts";
import { writeFileAtomic } from "../fs/atomic-write.ts";
import { computeShortHash } from "../fs/hash.ts";
import { getRelativePathInside } from "../fs/paths.ts";
import type { Repository, Snapshot } from "./snapshot.ts";
import { SnapshotStore } from "./store.ts";

/** Path-value pairs. `null` deletes the parent manifest's value. */
type DeltaEntries<Value> = readonly (readonly [string, Value | null])[];

interface StoredSnapshot extends Pick<Snapshot, "root" | "searched"> {
  readonly parent?: string;
  readonly repositories: readonly (readonly [string, Repository])[];
  readonly files: DeltaEntries<FileState>;
  readonly unseen: DeltaEntries<SkipReason>;
}

const SNAPSHOT_ID = /^([^/]+)\/([0-9a-f]{24})$/;

export class ManifestStore {
  readonly #agentDir: string;
  readonly #store: SnapshotStore;
  #latest?: { readonly id: string; readonly snapshot: Snapshot };

  constructor(agentDir: string, store: SnapshotStore) {
    this.#agentDir = agentDir;
    this.#store = store;
  }

  /** Call after the store directory was recreated, so that the next manifest has no parent. */
  resetCache(): void {
    this.#latest = undefined;
  }

  async save(snapshot: Snapshot): Promise<string> {
    const { id: parent, snapshot: before } = this.#latest ?? {};
    const { root, searched, repositories } = snapshot;
    const [files, unseen] = [
      computeDelta(before?.files, snapshot.files),
      computeDelta(before?.unseen, snapshot.unseen),
    ];
    const hasSameMetadata = isDeepStrictEqual([before?.repositories, before?.searched], [repositories, searched]);
    if (parent && hasSameMetadata && files.length + unseen.length === 0) return parent;

    const json = JSON.stringify({
      parent,
      root,
      searched,
      repositories: [...repositories],
      files,
      unseen,
    } satisfies StoredSnapshot);
    const name = computeShortHash(json, 24);
    await writeFileAtomic(join(this.#store.directory, "records", name), await promisify(gzip)(json), 0o600);
    this.#latest = { id: `${this.#store.name}/${name}`, snapshot };
    return this.#latest.id;
  }

  /** `root` is the project's current location, which may differ from the stored one. */
  async load(id: string, root: string): Promise<Snapshot> {
    if (id === this.#latest?.id) return this.#latest.snapshot;
    const manifest = await readManifest(this.#agentDir, id);
    const chain = [manifest];
    for (let { parent } = manifest; parent; parent = chain.at(-1)?.parent)
      chain.push(await readManifest(this.#agentDir, parent));
    chain.reverse();

    const relocate = (directory: string): string => {
      const inside = getRelativePathInside(manifest.root, directory);
      return inside === undefined ? directory : join(root, inside);
    };
    const repositories = manifest.repositories.map(([directory, { base, objects, ...rest }]): [string, Repository] => [
      directory,
      { ...rest, base: base && { ...base, objects: relocate(base.objects) }, objects: objects && relocate(objects) },
    ]);
    return {
      root,
      searched: manifest.searched,
      repositories: new Map(repositories),
      files: applyDeltas(chain.flatMap(({ files }) => files)),
      unseen: applyDeltas(chain.flatMap(({ unseen }) => unseen)),
    };
  }
}

export async function readManifest(agentDir: string, id: string): Promise<StoredSnapshot> {
  try {
    const [, storeName = "", name = ""] = SNAPSHOT_ID.exec(id) ?? [];
    const store = new SnapshotStore(agentDir, storeName);
    store.markUsed();
    const json = String(await promisify(gunzip)(await readFile(join(store.directory, "records", name))));
    if (computeShortHash(json, 24) !== name) throw new Error("The manifest's hash does not match its name.");
    return JSON.parse(json);
  } catch (cause) {
    const isMissing = (cause as NodeJS.ErrnoException).code === "ENOENT";
    throw new Error(
      isMissing ? `a snapshot is missing (snapshots are kept for ${RETENTION_DAYS} days)` : "a snapshot is damaged",
      { cause },
    );
  }
}

function computeDelta<Value>(
  before: ReadonlyMap<string, Value> | undefined,
  after: ReadonlyMap<string, Value>,
): DeltaEntries<Value> {
  const entries: [string, Value | null][] = [];
  for (const path of before?.keys() ?? []) if (!after.has(path)) entries.push([path, null]);
  for (const [path, value] of after) {
    const earlier = before?.get(path);
    if (earlier !== value && !isDeepStrictEqual(earlier, value)) entries.push([path, value]);
  }
  return entries;
}

function applyDeltas<Value>(entries: DeltaEntries<Value>): Map<string, Value> {
  const values = new Map<string, Value>();
  for (const [path, value] of entries) {
    if (value === null) values.delete(path);
    else values.set(path, value);
  }
  return values;
}
