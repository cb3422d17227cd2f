// The plan catalog lists a project's saved plans and the builds of its other sessions.
import type { PlanDocument } from "../document/document.ts";
import { isBuildUnfinished } from "../persistence/build-metadata.ts";
import { getAllPlans, type Plan, type State } from "../state/state.ts";
import { formatSingleLine, joinNonEmpty } from "../text.ts";
import { createLabel, getPhaseLabel, getPlanTitle, getProgressLabels, joinLabels, type Label } from "./labels.ts";
import type { PersistedBuildEntry } from "./persisted-builds.ts";

export interface SavedPlan {
  readonly file: string;
  readonly document: PlanDocument;
  /** In milliseconds since the epoch. */
  readonly savedAt: number;
}

export type CatalogEntry = PersistedBuildEntry | SavedPlan;

export const isSavedPlan = (entry: CatalogEntry): entry is SavedPlan => "file" in entry;

const getEntryTime = (entry: CatalogEntry): number => (isSavedPlan(entry) ? entry.savedAt : entry.updatedAt);

export function sortNewestFirst(entries: readonly CatalogEntry[]): CatalogEntry[] {
  return entries.toSorted((a, b) => getEntryTime(b) - getEntryTime(a));
}

/** Formats the local date and time. The Swedish locale uses the ISO 8601 order. */
export function formatEntryDate(entry: CatalogEntry): string {
  return new Date(getEntryTime(entry)).toLocaleString("sv", { dateStyle: "short", timeStyle: "short" });
}

export function getEntryTitle(entry: CatalogEntry): string {
  if (isSavedPlan(entry)) return entry.document.title;
  return entry.plan ? getPlanTitle(entry.plan) : formatSingleLine(entry.title ?? "Untitled build");
}

/** Returns the phase or verdict of `plan`, followed by its progress. */
export function getPlanLabels(plan: Plan): Label[] {
  return [getPhaseLabel(plan), ...(plan.build ? getProgressLabels(plan.build) : [])];
}

export function getEntryLabels(entry: CatalogEntry): Label[] {
  if (isSavedPlan(entry)) return [createLabel("saved", "muted")];
  if (!entry.plan) return [createLabel(entry.problem === "newer" ? "from a newer pi-plan" : entry.problem, "warning")];
  const { plan, ownerPid } = entry;
  if (!ownerPid && !isBuildUnfinished(plan)) return getPlanLabels(plan);
  const status = ownerPid ? createLabel("in another Pi", "warning") : createLabel("unfinished", "accent");
  return [status, ...getProgressLabels(plan.build)];
}

export function formatCatalog(catalog: readonly CatalogEntry[]): string {
  const lines = catalog.map(
    (entry) =>
      `- ${formatEntryDate(entry)} ${getEntryTitle(entry)} (${isSavedPlan(entry) ? formatSingleLine(entry.file) : joinLabels(getEntryLabels(entry))})`,
  );
  const hasUnfinished = catalog.some((entry) => !isSavedPlan(entry) && entry.plan && isBuildUnfinished(entry.plan));
  const hints = joinNonEmpty(" ", [
    hasUnfinished && "Run /plan resume in a new session to continue the newest unfinished build.",
    catalog.some(isSavedPlan) && "Run /plan --from <file> to review a saved plan.",
  ]);
  return joinNonEmpty("\n\n", [lines.join("\n"), hints]);
}

/** Formats `/plan list` as plain text, one line per plan. Returns an empty string if there are no plans. */
export function formatPlanList(state: State, catalog: readonly CatalogEntry[]): string {
  const sessionLines = getAllPlans(state).map(
    (plan) => `- This session: ${getPlanTitle(plan)} (${joinLabels(getPlanLabels(plan))})`,
  );
  return joinNonEmpty("\n", [...sessionLines.reverse(), formatCatalog(catalog)]);
}
