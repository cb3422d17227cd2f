import { getLoggedChanges, groupByPath, type LoggedChange, type OperationLog } from "../state/log.ts";
import type { FileContent, FileState, FileTransition } from "../state/operation.ts";

/** The fields of a file state that replacing the file by a rename would lose. */
export type FileIdentity = Pick<FileContent, "owner" | "linkedInode">;

const getIdentity = (state: FileState | undefined): FileIdentity => (state?.kind === "content" ? state : {});

export class IdentityHistory {
  readonly #changesByPath: ReadonlyMap<string, LoggedChange[]>;
  readonly #directoryOwners: ReadonlyMap<string, string>;

  constructor(log: OperationLog) {
    const changes = log.flatMap(getLoggedChanges);
    this.#changesByPath = groupByPath(changes);
    this.#directoryOwners = new Map(
      changes.flatMap(({ before }) => (before.kind === "content" ? Object.entries(before.directoryOwners ?? {}) : [])),
    );
  }

  /**
   * Returns the file's identity before the oldest change that the transition reverts. `currentOwner` takes precedence
   * if no reverted change set it. A hunk revert keeps the current owner.
   */
  getTargetIdentity({ path, takesBack }: FileTransition, currentOwner: string | undefined): FileIdentity {
    const changes = this.#changesByPath.get(path) ?? [];
    const reverted = changes.filter(({ operation }) => takesBack?.includes(operation.id));
    const { owner, linkedInode } = getIdentity((reverted[0] ?? changes[0])?.before);
    const isOwnerReverted = reverted.some(
      ({ before, after }) => getIdentity(before).owner !== currentOwner && getIdentity(after).owner === currentOwner,
    );
    return { owner: isOwnerReverted ? (owner ?? currentOwner) : (currentOwner ?? owner), linkedInode };
  }

  /** Returns undefined if the directory had its parent's owner, or if none was recorded. */
  getDirectoryOwner(directory: string): string | undefined {
    return this.#directoryOwners.get(directory);
  }
}
