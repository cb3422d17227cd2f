// The directory of one persisted build, with its event history and metadata. docs/format.md describes both files.
import { appendFileSync, existsSync, mkdirSync, readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { lock } from "proper-lockfile";
import { Check } from "typebox/value";
import {
  BUILD_METADATA_ENVELOPE_SCHEMA,
  BUILD_METADATA_SCHEMA,
  BUILD_METADATA_VERSION,
  type BuildMetadata,
  type BuildOwner,
} from "../core/persistence/build-metadata.ts";
import type { BuildReadError } from "../core/report/persisted-builds.ts";
import type { StoredEvent } from "../core/state/events.ts";
import { type ParsedHistory, parseBuildHistory } from "../core/state/journal.ts";
import { writeFileAtomicSync } from "../fs/atomic-write.ts";

/** The owner is also available from metadata with a newer format version. */
export type MetadataReadResult =
  | { readonly metadata: BuildMetadata; readonly owner: BuildOwner; readonly problem?: undefined }
  | { readonly metadata?: undefined; readonly owner?: BuildOwner; readonly problem: BuildReadError };

type HistoryReadFailure = { readonly history?: undefined; readonly plan?: undefined; readonly problem: BuildReadError };

/** The lock is held for milliseconds. The total retry time exceeds `stale`, so a stale lock is recovered. */
const LOCK_OPTIONS = { realpath: false, stale: 3000, retries: { retries: 200, factor: 1, minTimeout: 50 } };
const PRIVATE_FILE_MODE = 0o600;

/** Writes are synchronous, so that an event is persisted before its effects run. */
export class BuildDirectory {
  readonly path: string;
  readonly #metadataPath: string;
  readonly #historyPath: string;

  constructor(path: string) {
    this.path = path;
    this.#metadataPath = join(path, "card.json");
    this.#historyPath = join(path, "history.ndjson");
  }

  get exists(): boolean {
    return existsSync(this.path);
  }

  /** Runs `action` under the lock that guards ownership. After a lost lock, the next write detects the conflict. */
  async withLock<Result>(action: () => Promise<Result>): Promise<Result> {
    const lockfilePath = join(this.path, "lock");
    const release = await lock(this.path, { ...LOCK_OPTIONS, lockfilePath, onCompromised: () => {} });
    try {
      return await action();
    } finally {
      await release().catch(() => undefined);
    }
  }

  readMetadata(): MetadataReadResult {
    try {
      const metadata: unknown = JSON.parse(readFileSync(this.#metadataPath, "utf8"));
      if (Check(BUILD_METADATA_SCHEMA, metadata)) return { metadata, owner: metadata.holder };
      if (!(Object(metadata).v > BUILD_METADATA_VERSION)) return { problem: "damaged" };
      return {
        problem: "newer",
        owner: Check(BUILD_METADATA_ENVELOPE_SCHEMA, metadata) ? metadata.holder : undefined,
      };
    } catch {
      return { problem: this.exists ? "damaged" : "gone" };
    }
  }

  /** Reads the history even if the metadata is corrupt. Fails if the event count is less than `metadata.events`. */
  async readHistory({ metadata, problem }: MetadataReadResult): Promise<ParsedHistory | HistoryReadFailure> {
    if (problem === "newer" || problem === "gone") return { problem };
    try {
      // Text after the last newline is an event that a crash truncated, so that event never took effect.
      const lines = (await readFile(this.#historyPath, "utf8")).split("\n").slice(0, -1);
      if (metadata && lines.length < metadata.events) return { problem: "damaged" };
      return parseBuildHistory(lines.map((line) => JSON.parse(line)));
    } catch {
      return { problem: "damaged" };
    }
  }

  /** Appends the events after the first `writtenCount`, or writes all of `history` if the file is missing. */
  writeHistory(history: readonly StoredEvent[], writtenCount: number): void {
    const text = history
      .slice(writtenCount)
      .map((event) => `${JSON.stringify(event)}\n`)
      .join("");
    if (writtenCount > 0 && existsSync(this.#historyPath)) appendFileSync(this.#historyPath, text);
    else if (writtenCount > 0) this.writeHistory(history, 0);
    else {
      mkdirSync(this.path, { recursive: true, mode: 0o700 });
      writeFileAtomicSync(this.#historyPath, text, PRIVATE_FILE_MODE);
    }
  }

  writeMetadata(metadata: BuildMetadata): void {
    writeFileAtomicSync(this.#metadataPath, JSON.stringify(metadata), PRIVATE_FILE_MODE);
  }
}
