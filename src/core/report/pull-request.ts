// The pull request description. It omits step notes, calls and excerpts, which may hold secrets or ignored content.
import { findGoal, stripStepFields } from "../document/commit-fields.ts";
import type { PlanDocument } from "../document/document.ts";
import { getActiveSegments } from "../state/log.ts";
import type { Build, PlanWithBuild, TrackedStep } from "../state/state.ts";
import type { Finding } from "../state/trial-results.ts";
import { formatCodeSpan, formatCount, formatSingleLine, formatTruncatedList, joinNonEmpty } from "../text.ts";
import { describeFinding } from "../verification/findings/describe-finding.ts";
import { computeVerdict, formatCheckOutcome, getOpenFindings } from "../verification/verdict.ts";
import { getManualChecks } from "./build-summary.ts";
import {
  describeUntestedChange,
  formatLocation,
  formatMutationOutcome,
  getMutationResults,
  getUntestedChanges,
} from "./untested-changes.ts";

const MAX_LIST_ITEMS = 30;
/** GitHub rejects a description of more than 65,536 characters. */
const MAX_DESCRIPTION_LENGTH = 65_000;
const TEST_CHANGE_VERBS = { new: "Added", changed: "Changed", removed: "Removed" };
const STEP_SUFFIXES: Readonly<Record<TrackedStep["status"], string>> = {
  done: "",
  skipped: " **(skipped)**",
  failed: " **(failed)**",
  started: " **(unfinished)**",
  open: " **(not done)**",
};

/** `document` is the approved plan, with its finished steps checked. */
export function formatPullRequest(plan: PlanWithBuild, document: PlanDocument): string {
  const { build } = plan;
  const ignoredPaths = new Set(build.summary?.files.flatMap(({ path, ignored }) => (ignored ? path : [])));
  const isPublic = ({ file = "" }: Pick<Finding, "file">): boolean => !ignoredPaths.has(file);
  const { testChanges = [], findings = [] } = build.verification?.trials ?? {};
  const mutation = getMutationResults(build);
  const untestedChanges = getUntestedChanges(build).filter(({ path }) => !ignoredPaths.has(path));
  const results = joinNonEmpty("\n\n", [
    formatSection("Changes", ...formatChanges(plan)),
    formatSection("Checks", formatVerdict(build), formatList(formatChecks(build))),
    formatSection(
      "Tests",
      formatList(testChanges.filter(isPublic).map((test) => `${TEST_CHANGE_VERBS[test.change]} ${formatTest(test)}`)),
    ),
    formatSection("Findings", formatList(findings.map((finding) => formatFinding(finding, build, isPublic(finding))))),
    mutation !== undefined &&
      untestedChanges.length > 0 &&
      formatSection(
        "Untested changes",
        `Mutation testing found ${formatMutationOutcome(mutation)}.`,
        formatList(
          untestedChanges.map(
            (change) => `${formatCodeSpan(formatLocation(change))}: ${describeUntestedChange(change)}`,
          ),
        ),
      ),
    formatSection(
      "Manual checks",
      formatList(
        getManualChecks(plan).map(
          ({ isDone }, index) => `[${isDone ? "x" : " "}] ${formatSingleLine(document.manualChecks[index] ?? "")}`,
        ),
      ),
    ),
  ]);
  const description = joinNonEmpty("\n\n", [`# ${document.title}`, findGoal(document), stripRoot(results, plan)]);
  const withPlan = `${description}\n\n<details>\n<summary>Plan</summary>\n\n${document.text.trim()}\n\n</details>\n`;
  return withPlan.length <= MAX_DESCRIPTION_LENGTH ? withPlan : `${description}\n\nThe plan is too long to include.\n`;
}

/** The display path of a file outside the working directory is absolute, and would publish the user's directories. */
function stripRoot(text: string, { records }: PlanWithBuild): string {
  const prefix = records && RegExp.escape(`${records.root.replaceAll("\\", "/")}/`);
  return prefix ? text.replace(new RegExp(`(?<=[\\s\`])${prefix}`, "g"), "") : text;
}

function formatSection(heading: string, ...paragraphs: string[]): string {
  const body = joinNonEmpty("\n\n", paragraphs);
  return body && `## ${heading}\n\n${body}`;
}

function formatList(items: readonly string[]): string {
  const omittedCount = items.length - MAX_LIST_ITEMS;
  const listed = omittedCount > 1 ? [...items.slice(0, MAX_LIST_ITEMS), `and ${omittedCount} more`] : items;
  return listed.map((item) => `- ${item}`).join("\n");
}

function formatChanges({ build, log }: PlanWithBuild): string[] {
  const steps = build.steps.map(
    ({ text, status }, index) => `${index + 1}. ${formatSingleLine(stripStepFields(text))}${STEP_SUFFIXES[status]}`,
  );
  const followUps = getActiveSegments(log).flatMap((segment) =>
    segment.kind === "follow-up" ? `Follow-up: ${formatSingleLine(segment.text, 200)}` : [],
  );
  const paths = build.summary?.files.flatMap(({ path, ignored }) => (ignored ? [] : path)) ?? [];
  const files =
    paths.length > 0
      ? `${formatCount(paths.length, "file")} changed: ${formatTruncatedList(paths, formatCodeSpan)}`
      : "";
  return [steps.join("\n"), formatList(followUps), files];
}

/** The reasons for open findings and for trials that did not run address the user, so they are reworded. */
function formatVerdict(build: Build): string {
  const { name, reason, gap } = computeVerdict(build);
  if (gap === "findings")
    return `**Checks passed**, with ${formatCount(getOpenFindings(build).length, "open finding")}.`;
  if (gap === "trials-not-run" || gap === "trials-running")
    return "**Checks passed.** They were not rerun without the change or with the earlier tests.";
  return `**${{ verified: "Verified", "checks passed": "Checks passed", "not verified": "Not verified" }[name]}:** ${reason}.`;
}

function formatChecks({ checks, verification }: Build): string[] {
  return checks.map((command) => {
    const result = verification?.results.find((candidate) => candidate.command === command);
    return `${formatCodeSpan(formatSingleLine(command))} ${result ? formatCheckOutcome(result) : "did not run"}`;
  });
}

function formatTest({ test, file }: Pick<Finding, "test" | "file">): string {
  return [test, file].flatMap((text) => (text ? formatCodeSpan(formatSingleLine(text, 200)) : [])).join(" in ");
}

function formatFinding(finding: Finding, { acceptedIds, acceptedBy }: Build, isPublic: boolean): string {
  const reviewer = acceptedBy?.[finding.id];
  const status = acceptedIds?.includes(finding.id)
    ? joinNonEmpty(" by ", ["Accepted", reviewer && formatSingleLine(reviewer)])
    : "Open";
  return `**${status}:** ${isPublic ? formatTest(finding) : "An ignored test"} ${describeFinding(finding)}.`;
}
