import { isDeepStrictEqual } from "node:util";
import { summarizeMarkdown } from "../../core/document/document.ts";
import { createPlannedFilePredicate } from "../../core/document/scope.ts";
import type { DiffScope } from "../../core/operations/differences.ts";
import { getSnapshotsUnavailableReason } from "../../core/operations/undo-scope.ts";
import { formatVerdictNotice } from "../../core/report/build-summary.ts";
import { formatFindingsReport } from "../../core/report/findings.ts";
import { getPlanTitle } from "../../core/report/labels.ts";
import { formatRevertSummary } from "../../core/report/revert-notices.ts";
import { formatUnifiedDiff } from "../../core/report/unified-diff.ts";
import type { DiffOutcome, DiffScreenOptions, DiffSection } from "../../core/screens/diff.ts";
import { type FileDiff, formatNoChangeNote } from "../../core/state/changes.ts";
import {
  type BuildSegment,
  findLastRevert,
  getActiveBuildChanges,
  getActiveSegments,
  isInSegment,
} from "../../core/state/log.ts";
import { isRestoration } from "../../core/state/operation.ts";
import { findPlanById, hasBuild, type LineComment, type Plan } from "../../core/state/state.ts";
import { escapeInvisibleCharacters, joinNonEmpty } from "../../core/text.ts";
import { formatFinding } from "../../core/verification/findings/describe-finding.ts";
import { getOpenFindings } from "../../core/verification/verdict.ts";
import { canonicalizePath } from "../../fs/canonical-paths.ts";
import { computeBuildDiff, updateBuildSummary } from "../recording/changes.ts";
import { findIgnoredFiles } from "../recording/ignored-files.ts";
import { showConfirm } from "../runtime/dialogs/builtin-dialogs.ts";
import { showCustomDialog, showWithPlainFallback } from "../runtime/dialogs/custom-dialog.ts";
import type { DialogRequest } from "../runtime/dialogs/queue.ts";
import { showReport } from "../runtime/output.ts";
import type { UndoDependencies } from "./dependencies.ts";
import { type DiffContext, DiffSectionController } from "./diff-section.ts";
import { createFindingsSection } from "./findings-section.ts";
import type { RevertQueue } from "./revert-queue.ts";

export interface DiffRequest extends DialogRequest {
  /** In step-by-step approval, the number of the step that just ended. */
  readonly afterStep?: number;
  /** The section to open first. */
  readonly initialScope?: DiffScope | "findings";
}

/**
 * Shows the diff of `plan`, and saves line comments until they are sent. Resolves to undefined if the diff is only
 * printed or is closed programmatically. For an undo, `diffScope` is the displayed section.
 */
export async function showDiff(
  deps: UndoDependencies,
  queue: RevertQueue,
  plan: Plan,
  { afterStep, initialScope, ...request }: DiffRequest = {},
): Promise<(DiffOutcome & { readonly diffScope?: DiffScope }) | undefined> {
  const { session, dispatcher, dialogs, plans } = deps;
  const { ui, cwd } = session.ctx;
  const isPlanned = plan.build?.files && createPlannedFilePredicate(plan.build.files, cwd);
  const saveComments = (comments: readonly LineComment[]): void =>
    void dispatcher.dispatch({ type: "annotated", planId: plan.id, comments });
  let verificationRoles: ReturnType<DiffContext["getVerificationRoles"]> | undefined;
  const openDiff: DiffContext = {
    deps,
    plan,
    queue,
    getVerificationRoles: () => (verificationRoles ??= deps.findChangedTestsAndConfig(plan)),
    // After a step, the turn is blocked until the diff closes.
    isBusy: () => afterStep === undefined && !session.ctx.isIdle(),
  };
  const findings = afterStep === undefined ? createFindingsSection(deps, plan) : undefined;
  const hasDiff = initialScope !== "findings" || !getSnapshotsUnavailableReason(plan, session.settings);
  const diffSections = (hasDiff ? getDiffSections(plan, afterStep) : []).map(({ label, diffScope }) => {
    const controller = new DiffSectionController(openDiff, diffScope);
    const section: DiffSection = {
      label,
      step: diffScope.kind === "step" ? diffScope.step : undefined,
      load: () => controller.load(),
      edit: (edit, isConfirmed) => controller.edit(edit, isConfirmed),
    };
    return { section, diffScope };
  });
  const sections = [...(findings ? [{ section: findings, diffScope: undefined }] : []), ...diffSections];
  const first = initialScope ?? getInitialScope(plan, afterStep);
  const options: Omit<DiffScreenOptions, "done"> = {
    title: getPlanTitle(plan),
    sections: sections.map(({ section }) => section),
    initialSectionIndex: sections.findIndex(({ diffScope }) => isDeepStrictEqual(diffScope ?? "findings", first)),
    isPlanned: (path) => isPlanned?.(canonicalizePath(path, cwd)) ?? true,
    isBusy: openDiff.isBusy,
    onQueuedRevertApplied(listener) {
      queue.onApplied = listener;
    },
    canUndoRevert: () =>
      queue.reverts.length > 0 || findLastRevert(findPlanById(plans.getState(), plan.id)?.log ?? []) !== undefined,
    reviewed: plan.reviewed ?? [],
    setReviewed: (diffHash, reviewed) =>
      dispatcher.dispatch({ type: "marked", planId: plan.id, stamp: diffHash, reviewed }) === "applied",
    comments: plan.lineComments ?? [],
    onComments: saveComments,
    afterStep,
  };
  const blocked = afterStep ? ({ kind: "permission", message: `Review step ${afterStep}` } as const) : undefined;
  const outcome = await showWithPlainFallback(deps, "diff", {
    showCustom: (screens) =>
      dialogs.show(request, (signal) =>
        showCustomDialog<DiffOutcome>(ui, { signal, fullScreen: true, blocked }, (host, done) =>
          screens.mountDiff(host, { ...options, done }),
        ),
      ),
    showPlain: async () => {
      if (initialScope === "findings" && hasBuild(plan))
        showReport(session, escapeInvisibleCharacters(formatFindingsReport(plan)));
      else await printDiff(deps, plan, afterStep);
      return afterStep === undefined ? undefined : confirmContinue(deps, request, afterStep);
    },
  });
  queue.onApplied = undefined;
  if (outcome?.action === "send") saveComments([]);
  reportAcceptances(deps, plan);
  await reportReverts(deps, plan);
  return outcome && { ...outcome, diffScope: sections[outcome.section ?? -1]?.diffScope };
}

function reportAcceptances({ session, plans }: UndoDependencies, { id, build: initial }: Plan): void {
  const build = findPlanById(plans.getState(), id)?.build;
  if (session.isEnded || !build || !initial || build.acceptedIds === initial.acceptedIds) return;
  if (!isDeepStrictEqual(getOpenFindings(build), getOpenFindings(initial))) session.notify(formatVerdictNotice(build));
}

/** Updating the summary scans the whole project, so it is deferred until the diff closes. */
async function reportReverts(deps: UndoDependencies, initialPlan: Plan): Promise<void> {
  const newOperations = findPlanById(deps.plans.getState(), initialPlan.id)?.log.slice(initialPlan.log.length) ?? [];
  if (deps.session.isEnded || !newOperations.some(isRestoration)) return;
  const { build } = findPlanById(await updateBuildSummary(deps, initialPlan.id), initialPlan.id) ?? {};
  const activeReverts = newOperations.filter(
    ({ kind, id }) => kind === "revert" && !newOperations.some(({ reverses }) => reverses === id),
  );
  if (activeReverts.length > 0) deps.session.notify(formatRevertSummary(activeReverts.length, build));
}

/** If `step` is reported again after a fix, opens the fixes, because the step was already reviewed. */
function getInitialScope({ log }: Plan, step: number | undefined): DiffScope {
  if (step === undefined) return { kind: "build" };
  const latest = getActiveBuildChanges(log).own.findLast(({ revert }) => !revert)?.operation;
  return latest && isInSegment(latest, { kind: "fixes" }) ? { kind: "fixes" } : { kind: "step", step };
}

function getDiffSections(plan: Plan, afterStep: number | undefined): { label: string; diffScope: DiffScope }[] {
  const diffSection = (label: string, diffScope: DiffScope): { label: string; diffScope: DiffScope } => ({
    label,
    diffScope,
  });
  const segments = getActiveSegments(plan.log);
  const steps = (plan.build?.steps ?? []).flatMap(({ text, reportedAt }, index) => {
    const step = index + 1;
    const hasActivity =
      reportedAt !== undefined ||
      step === afterStep ||
      segments.some((segment) => segment.kind === "step" && segment.step === step);
    return hasActivity ? diffSection(summarizeMarkdown(text, 200), { kind: "step", step }) : [];
  });
  const formatLabel = (segment: BuildSegment): string =>
    segment.kind === "follow-up" ? `Follow-up${segment.text && `: ${segment.text}`}` : "Fixes";
  return [
    diffSection("Whole build", { kind: "build" }),
    ...steps,
    ...segments.flatMap((segment) => (segment.kind === "step" ? [] : diffSection(formatLabel(segment), segment))),
    ...(getActiveBuildChanges(plan.log).unsure.length > 0 ? [diffSection("Unsure", { kind: "unsure" })] : []),
  ];
}

async function confirmContinue(
  { session, dialogs }: UndoDependencies,
  request: DialogRequest,
  step: number,
): Promise<DiffOutcome> {
  const message = `The plan was approved step by step. Choose No to stop here, then run /plan undo ${step} to undo the step.`;
  const isConfirmed = await dialogs.show(request, (signal) =>
    showConfirm(session.ctx.ui, `Continue after step ${step}?`, message, { signal }),
  );
  return { action: isConfirmed ? "continue" : "close", comments: [] };
}

async function printDiff(deps: UndoDependencies, plan: Plan, step: number | undefined): Promise<void> {
  const { session } = deps;
  const diff = await computeBuildDiff(deps, plan, getInitialScope(plan, step));
  const unsure = step ? [] : (await computeBuildDiff(deps, plan, { kind: "unsure" })).files;
  const format = async (files: readonly FileDiff[]): Promise<string> =>
    formatUnifiedDiff(session.ctx.mode === "json" ? await omitIgnoredContent(deps, plan, files) : files);
  const text = joinNonEmpty("\n", [
    ...(plan.build ? getOpenFindings(plan.build) : []).map((finding) => `# Finding: ${formatFinding(finding)}`),
    ...diff.coverageWarnings,
    unsure.length > 0 && diff.files.length === 0
      ? "No change is attributed to the build."
      : (formatNoChangeNote(diff) ?? (await format(diff.files))),
    unsure.length > 0 && `# Unsure: the changes below may not be the build's.\n${await format(unsure)}`,
  ]);
  showReport(session, session.isInteractive ? escapeInvisibleCharacters(text) : text);
}

/** Removes the hunks of git-ignored files from `files`, or all hunks if git cannot report which files it ignores. */
async function omitIgnoredContent(deps: UndoDependencies, plan: Plan, files: readonly FileDiff[]): Promise<FileDiff[]> {
  const paths = files.flatMap(({ path, from }) => (from ? [path, from] : path));
  const ignoredFiles = await deps.snapshots
    .open(plan)
    .then((snapshots) => findIgnoredFiles(paths, snapshots, deps.session.ctx.cwd))
    .catch(() => new Set(paths));
  const note = 'JSON mode omits the lines of files that git may ignore. Run pi -c -p "/plan diff" to print them.';
  return files.map((file) =>
    ignoredFiles.has(file.path) || ignoredFiles.has(file.from ?? file.path) ? { ...file, hunks: [], note } : file,
  );
}
