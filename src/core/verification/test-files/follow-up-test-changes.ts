import { getActiveChanges, getBuildOperations, type LoggedChange, type OperationLog } from "../../state/log.ts";
import { findRoleRule, isTestFile } from "./file-roles.ts";

/**
 * Returns the model's changes to tests and configuration in unrelated requests that changed no source file. They are
 * not in the build's diff, but can weaken its tests. Requests that also changed source files are excluded.
 */
export function findTestOnlyFollowUpChanges(log: OperationLog): LoggedChange[] {
  const buildOperations = new Set(getBuildOperations(log));
  const unrelated = getActiveChanges(log).filter(
    ({ operation }) => operation.request && !buildOperations.has(operation),
  );
  const isSource = (path: string): boolean => !isTestFile(path) && findRoleRule(path)?.role !== "configuration";
  const sourceRequests = new Set(
    unrelated.flatMap(({ operation, path }) =>
      operation.kind === "model" && isSource(path) ? operation.request?.id : [],
    ),
  );
  return unrelated.filter(({ operation, path }) => !isSource(path) && !sourceRequests.has(operation.request?.id));
}
