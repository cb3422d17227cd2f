import { existsSync } from "node:fs";
import path from "node:path";
import { setImmediate } from "node:timers/promises";
import { createStore } from "zustand/vanilla";
import type { PlannedFile } from "../../core/document/files.ts";
import type { PlannedFileStatus, ReviewMetadata } from "../../core/report/review-metadata.ts";
import { findLastNonEditorVersion, getLatestVersion, type Plan } from "../../core/state/state.ts";
import type { ReadonlyStore } from "../../core/state/store.ts";
import type { ModelToolCall } from "../../core/state/turn.ts";
import { PLAN_TOOLS, STEP_TOOL } from "../../core/tools.ts";
import { getCheckCommands, getCheckErrors } from "../../core/use-cases/approval.ts";
import { canonicalizePath, canonicalizePlannedFiles, resolvePath } from "../../fs/canonical-paths.ts";
import { getAllowedToolCalls, hasRepliedToRejection } from "../runtime/conversation/history.ts";
import type { ReviewDependencies } from "./dependencies.ts";

export interface ReviewMetadataStore extends ReadonlyStore<ReviewMetadata> {
  /** Loads the latest version's metadata: the checks synchronously, and file data after `firstRender` resolves. */
  load(firstRender?: Promise<void>): Promise<void>;
}

export function createReviewMetadataStore(deps: ReviewDependencies): ReviewMetadataStore {
  const { session, plans, turn, workspaceChanges } = deps;
  const { ctx, settings } = session;
  const queued = ctx.hasPendingMessages() ? turn.getState().pendingMessages.filter(({ queued }) => queued) : [];
  const store = createStore<ReviewMetadata>(() => ({
    checks: [],
    isStepToolDisabled: !session.pi.getActiveTools().includes(STEP_TOOL),
    hasReplied: hasRepliedToRejection(ctx.sessionManager.getBranch()),
    unreadMessages: queued.map(({ text }) => text),
  }));

  async function load(firstRender?: Promise<void>): Promise<void> {
    const { plan } = plans.getState();
    const document = getLatestVersion(plan)?.document;
    if (!plan || !document) return;
    const checks = getCheckCommands(document, settings);
    store.setState({ checks, checkErrors: getCheckErrors(document, settings), files: undefined });
    await firstRender;
    await setImmediate();
    if (session.isEnded) return;
    const planned = canonicalizePlannedFiles(document.files, ctx.cwd).filter(({ mentioned }) => !mentioned);
    const wasOpened = createWasOpenedPredicate(plan, getAllowedToolCalls(ctx.sessionManager.getBranch()), ctx.cwd);
    store.setState({ files: annotatePlannedFiles(planned, ctx.cwd, wasOpened) });
    store.setState({ workspaceChanges: await workspaceChanges.readChanges() });
  }

  return { ...store, load: (firstRender) => session.runAndReportErrors(() => load(firstRender)) };
}

function annotatePlannedFiles(
  planned: readonly PlannedFile[],
  cwd: string,
  wasOpened: (file: string) => boolean,
): PlannedFileStatus[] {
  return planned.map(({ path: file, isNew, exact }) => {
    if (/[*?]|\/$/.test(file)) return { path: file };
    if (existsSync(path.resolve(cwd, file)))
      return { path: file, mark: wasOpened(file) ? undefined : "never opened by the model" };
    // A basename in the plan's prose may refer to an existing file in another directory.
    return { path: file, mark: isNew ? "new" : exact || file.includes("/") ? "missing" : undefined };
  });
}

/** A file counts as opened if `calls` has a `read` of it, or any call whose arguments contain a matching path. */
function createWasOpenedPredicate(
  plan: Plan,
  calls: readonly Omit<ModelToolCall, "id">[],
  cwd: string,
): (file: string) => boolean {
  // A plan that was opened from a file was researched outside this session.
  if (findLastNonEditorVersion(plan)?.author === "file") return () => true;
  const { reads = [], others = [] } = Object.groupBy(calls, ({ name }) => (name === "read" ? "reads" : "others"));
  const readPaths = new Set(reads.map((call) => canonicalizePath(resolvePath(String(call.arguments.path), cwd), cwd)));
  const tokens = others.flatMap(({ name, arguments: input }) =>
    PLAN_TOOLS.includes(name) ? [] : JSON.stringify(input).split(/\\[nt]|[\s"'`;|&(),:\\]+/),
  );
  const tokensByBasename = Map.groupBy(new Set(tokens.map((token) => token.replace(/^(?:\.\.?\/)+/, ""))), (token) =>
    path.posix.basename(token),
  );
  const isSuffixMatch = (a: string, b: string): boolean => `/${a}`.endsWith(`/${b}`) || `/${b}`.endsWith(`/${a}`);
  // The build may have changed these files in another session, whose calls are not on this branch.
  const changedPaths = new Set(plan.build?.summary?.files.map((file) => file.path));
  return (file) =>
    readPaths.has(file) ||
    changedPaths.has(file) ||
    (tokensByBasename.get(path.posix.basename(file)) ?? []).some((token) => isSuffixMatch(file, token));
}

export interface ReviewDialogOptions {
  readonly metadata: ReviewMetadataStore;
  readonly signal: AbortSignal;
  /** Returns the auto-submit delay, or `undefined` if the timer may not approve the latest version. */
  getTimerSeconds(): number | undefined;
}
