// Computes the steps, files, tests and checks of an `approved` event. They are computed once, at approval, and stored.
import { type CheckError, parseVerifyBlocks } from "../document/checks/verify-block.ts";
import type { PlanDocument } from "../document/document.ts";
import { findFilesInComment, findStepFiles, type PlannedFile } from "../document/files.ts";
import type { Settings } from "../settings.ts";
import type { EventOf } from "../state/events.ts";
import {
  getApprovedComments,
  getApprovedVersion,
  isStepComplete,
  type Plan,
  type PlanVersion,
} from "../state/state.ts";
import type { TestDeclaration, TestDeclarations } from "../state/trial-results.ts";

type ApprovalFields = Pick<EventOf<"approved">, "steps" | "files" | "checks" | "invalidChecks" | "declarations">;
type Approver = EventOf<"approved">["by"];

export function getCheckCommands({ checks }: PlanDocument, settings: Pick<Settings, "checks">): string[] {
  return [...checks, ...parseVerifyBlocks(settings.checks).checks.filter((command) => !checks.includes(command))];
}

/** Returns the invalid checks of the plan and of the `checks` setting. These checks do not run. */
export function getCheckErrors(
  { checkErrors }: PlanDocument,
  { checks, checksError }: Pick<Settings, "checks" | "checksError">,
): CheckError[] {
  return [...checkErrors, ...parseVerifyBlocks(checks).errors, ...(checksError ? [checksError] : [])];
}

/** `canonicalizeFiles` converts the plan's paths to the form that recorded file changes use. */
export function computeApprovalFields(
  plan: Plan,
  version: PlanVersion,
  settings: Pick<Settings, "checks" | "checksError" | "scope">,
  canonicalizeFiles: (files: readonly PlannedFile[]) => PlannedFile[],
  by: Approver,
): ApprovalFields {
  const checks = getCheckCommands(version.document, settings);
  const invalidChecks = getCheckErrors(version.document, settings).map(({ command }) => command);
  const commentedFiles = [...getApprovedComments(plan), ...version.comments].flatMap(({ text }) =>
    findFilesInComment(text),
  );
  const stepFiles = findStepFiles(version.document);
  return {
    steps: computeApprovedSteps(version.document, plan, checks.length > 0).map((step, index) =>
      stepFiles[index]?.length ? { ...step, files: canonicalizeFiles(stepFiles[index]) } : step,
    ),
    files: settings.scope === "off" ? undefined : canonicalizeFiles([...version.document.files, ...commentedFiles]),
    checks,
    invalidChecks: invalidChecks.length > 0 ? invalidChecks : undefined,
    declarations: computeApprovedDeclarations(version.document, plan, by),
  };
}

/** The timer approves only `(new)` entries, and retains the entries that the user approved for the amended build. */
function computeApprovedDeclarations(
  { declarations }: PlanDocument,
  { build }: Plan,
  by: Approver,
): TestDeclarations | undefined {
  const isByPerson = by !== "timer";
  if (declarations.isRefactoring) return isByPerson || build?.declarations?.isRefactoring ? declarations : undefined;
  const tests = declarations.tests.filter(
    (entry) => isByPerson || entry.change === "new" || includesDeclaration(build?.declarations, entry),
  );
  return tests.length > 0 ? { tests } : undefined;
}

function includesDeclaration(declarations: TestDeclarations | undefined, entry: TestDeclaration): boolean {
  return declarations?.tests.some(({ name, change }) => name === entry.name && change === entry.change) ?? false;
}

/** Returns the steps with their initial status, from the plan's checkboxes or, if unchanged, from the amended build. */
export function computeApprovedSteps(document: PlanDocument, plan: Plan, hasChecks: boolean): ApprovalFields["steps"] {
  // Checks run when a step is reported, so a plan with checks needs at least one step.
  const steps = document.steps.length === 0 && hasChecks ? [{ text: document.title, done: false }] : document.steps;
  if (!plan.build) return steps.map(({ text, done }) => ({ text, status: done ? "done" : undefined }));

  const [details, approvedDetails] = [document.stepDetails, getApprovedStepDetails(plan)];
  const earlier = Map.groupBy(
    plan.build.steps.map((step, index) => ({ ...step, was: index + 1 })),
    ({ text, was }) => normalizeStepText(text, approvedDetails[was - 1]),
  );
  // An amendment's checkboxes are ignored: only `plan_step` can report progress during a build.
  return steps.map(({ text }, index) => {
    const { status = "open", note, was } = earlier.get(normalizeStepText(text, details[index]))?.shift() ?? {};
    return { text, status: status === "open" ? undefined : status, note, was };
  });
}

/** Matches stored steps to details by text, because an earlier release may have numbered the steps differently. */
function getApprovedStepDetails(plan: Plan): (string | undefined)[] {
  const { steps = [], stepDetails = [] } = getApprovedVersion(plan)?.document ?? {};
  const byText = Map.groupBy(stepDetails, (_, index) => steps[index]?.text);
  return plan.build?.steps.map(({ text }) => byText.get(text)?.shift()) ?? [];
}

function normalizeStepText(text: string, details: string = ""): string {
  return `${text} ${details}`.replace(/\s+/g, " ").trim();
}

/** Returns the completed steps that an amendment reopens. If `reworded` is `false`, only the step's details changed. */
export function findReopenedSteps(
  document: PlanDocument,
  plan: Plan,
): { readonly number: number; readonly text: string; readonly reworded: boolean }[] {
  if (!plan.build) return [];
  const steps = computeApprovedSteps(document, plan, plan.build.checks.length > 0);
  const [retainedStepNumbers, texts] = [
    new Set(steps.map(({ was }) => was)),
    new Set(steps.map(({ text }) => normalizeStepText(text))),
  ];
  return plan.build.steps.flatMap((step, index) =>
    isStepComplete(step) && !retainedStepNumbers.has(index + 1)
      ? { number: index + 1, text: step.text, reworded: !texts.has(normalizeStepText(step.text)) }
      : [],
  );
}

export function changesChecks({ build }: Plan, checks: readonly string[]): boolean {
  return build !== undefined && build.checks.join("\n") !== checks.join("\n");
}

/** Changed `checks` require the user's approval, and pending user messages must reach the model first. */
export function isAutoApprovalAllowed(plan: Plan, checks: readonly string[], hasPendingMessages: boolean): boolean {
  // Removing an invalid block leaves `checks` unchanged, but would make the build verifiable.
  if (plan.build?.invalidChecks) return false;
  return plan.posture.autoSubmit === true && !changesChecks(plan, checks) && !hasPendingMessages;
}
