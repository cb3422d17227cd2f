import type { EventRenderer } from "../runtime/transcript.ts";
import type { CommitCommand, CommitDependencies } from "./commit-command.ts";
import { renderCommitEntry } from "./commit-entry.ts";

export interface CommitFeature {
  /** Resolves to whether all commits were made. */
  runCommitCommand(bySteps: boolean): Promise<boolean>;
  readonly renderCommitEntry: EventRenderer;
}

export function createCommit(deps: CommitDependencies): CommitFeature {
  let command: Promise<CommitCommand> | undefined;
  return {
    renderCommitEntry,
    async runCommitCommand(bySteps) {
      command ??= import("./commit-command.ts").then((module) => new module.CommitCommand(deps));
      return (await command).run(bySteps);
    },
  };
}
