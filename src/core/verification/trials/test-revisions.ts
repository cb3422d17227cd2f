// Finds the earlier revisions of the tests that were on disk while a model command or a check ran.
import { parseSimpleCommands } from "../../document/checks/scripts.ts";
import type { LoggedChange } from "../../state/log.ts";

export interface TestRevision {
  /** Reverting the changes to tests and configuration from this log index on restores the revision. */
  readonly logIndex: number;
  /** The log indexes of the implementation versions on which this revision may have passed, most likely first. */
  readonly implementationLogIndexes: readonly number[];
}

const MAX_HISTORICAL_TRIALS = 4;
const FILE_UTILITY = /^(?:cat|cd|chmod|cp|echo|grep|head|ln|ls|mkdir|mv|patch|printf|rg|rm|sed|tail|tee|touch)$/;

/** Returns false for a call that only edits files, after which the tests may be incomplete. */
export function canRunTests(toolName: string, input: Readonly<Record<string, unknown>>): boolean {
  if (toolName !== "bash") return !/write|edit|replace/i.test(toolName);
  const command = String(input.command);
  const commands = parseSimpleCommands(command);
  return (
    commands.length === 0 || /\$\(/.test(command) || commands.some(([program = ""]) => !FILE_UTILITY.test(program))
  );
}

/**
 * Returns the revisions, newest first. `testChanges` are the changes to tests and configuration, oldest first.
 * `commandIndexes` and `reportIndexes` are the lengths of the log when commands ended and when steps were reported.
 */
export function findTestRevisions(
  testChanges: readonly LoggedChange[],
  commandIndexes: readonly number[],
  reportIndexes: readonly number[],
): TestRevision[] {
  const findNextChange = (logIndex: number): number => testChanges.findIndex((change) => change.logIndex >= logIndex);
  // Before the first change the tests are the baseline, and after the last they are the control.
  const commandsByRevision = Map.groupBy(commandIndexes, findNextChange)
    .entries()
    .filter(([next]) => next > 0);
  return [...commandsByRevision].reverse().map(([next, commands]) => {
    const logIndex = testChanges[next]?.logIndex ?? 0;
    const reports = reportIndexes.filter((index) => findNextChange(index) === next);
    const candidates = new Set([...reports, ...commands.toReversed()].toSpliced(1, 0, logIndex));
    return { logIndex, implementationLogIndexes: [...candidates].slice(0, MAX_HISTORICAL_TRIALS) };
  });
}
