// Formats the verdict and its evidence for the build summary, the status report and the dashboard.
import type { CheckResult } from "../state/evidence.ts";
import { type Build, getFailingChecks } from "../state/state.ts";
import { formatSingleLine } from "../text.ts";
import { describeFinding, formatFindingSubject } from "../verification/findings/describe-finding.ts";
import {
  computeVerdict,
  formatCheckOutcome,
  getOpenFindings,
  NOT_VERIFIED_REASONS,
  shouldRerunChecks,
  type VerificationGap,
} from "../verification/verdict.ts";
import { createLabel, type Label, type Tone } from "./labels.ts";

/** One check or finding, with its outcome. */
export interface EvidenceRow {
  readonly mark: Label;
  readonly subject: string;
  readonly outcome: Label;
}

export interface VerdictHeadline {
  readonly mark: string;
  /** The verdict label, such as "Not verified:". */
  readonly verdict: string;
  readonly reason: string;
  readonly tone: Tone;
}

const MAX_FINDING_ROWS = 5;

const GAP_HINTS: Readonly<Record<VerificationGap, string>> = {
  findings: "Run /plan findings to accept a finding or request a fix.",
  "skipped-step": "Read the note on each skipped step, and request the work if you still need it.",
  "trials-running": "The verdict follows as a notice. Editing the build's files cancels the trials.",
  "trials-not-run": "Run /plan check to run the trials.",
  "no-dependent-test": "If behaviour was meant to change, ask for a test that shows it.",
};

/** Only an open finding or a failure is styled as a warning. */
export function getVerdictHeadline(build: Build): VerdictHeadline {
  const { name, reason, gap } = computeVerdict(build);
  if (name === "verified") return { mark: "✓", verdict: "Verified:", reason, tone: "success" };
  if (gap === "findings") return { mark: "!", verdict: "Checks passed,", reason: `but ${reason}`, tone: "warning" };
  if (gap) return { mark: "○", verdict: "Checks passed;", reason, tone: "accent" };
  if (getFailingChecks(build).length > 0) return { mark: "✗", verdict: "Not verified:", reason, tone: "error" };
  return build.invalidChecks
    ? { mark: "!", verdict: "Not verified:", reason, tone: "warning" }
    : { mark: "○", verdict: "Not verified:", reason, tone: "accent" };
}

export function getEvidenceRows(build: Build): EvidenceRow[] {
  const { name } = computeVerdict(build);
  const { results = [], trials } = build.verification ?? {};
  // The success colour is reserved for a verified build.
  const passMark = createLabel("✓", name === "verified" ? "success" : "muted");
  const checkRows = results.map((result) =>
    getCheckRow(result, passMark, trials?.exitStatusChecks.includes(result.command)),
  );
  return name === "not verified" ? checkRows : [...getFindingRows(build, passMark), ...checkRows];
}

function getCheckRow(result: CheckResult, passMark: Label, lacksReport: boolean | undefined): EvidenceRow {
  const tone = result.outcome !== "passed" ? "error" : result.flaky ? "warning" : "muted";
  const mark = tone === "error" ? createLabel("✗", tone) : passMark;
  const outcome = `${formatCheckOutcome(result)}${lacksReport ? " (by exit status; no test report)" : ""}`;
  return { mark, subject: formatSingleLine(result.command), outcome: createLabel(outcome, tone) };
}

/** Open findings come first. */
function getFindingRows(build: Build, passMark: Label): EvidenceRow[] {
  const open = getOpenFindings(build);
  const findings = [...new Set([...open, ...(build.verification?.trials?.findings ?? [])])];
  const rows = findings.map((finding) => ({
    subject: formatFindingSubject(finding),
    ...(open.includes(finding)
      ? { mark: createLabel("!", "warning"), outcome: createLabel(describeFinding(finding), "warning") }
      : { mark: passMark, outcome: createLabel(`${describeFinding(finding)}; accepted`, "muted") }),
  }));
  if (rows.length <= MAX_FINDING_ROWS + 1) return rows;
  const subject = `${rows.length - MAX_FINDING_ROWS} more findings`;
  const omittedOpenCount = open.length - MAX_FINDING_ROWS;
  const outcome = createLabel(omittedOpenCount > 0 ? `${omittedOpenCount} open` : "accepted", "muted");
  return [...rows.slice(0, MAX_FINDING_ROWS), { mark: createLabel("…", "muted"), subject, outcome }];
}

/** Returns the next action for the verdict of `build`, if there is one. */
export function getVerdictHint(build: Build): string | undefined {
  const { reason, gap } = computeVerdict(build);
  if (build.invalidChecks) return "Fix the invalid check in the plan or in plan.checks, and approve the plan again.";
  if (
    shouldRerunChecks(build) &&
    reason !== NOT_VERIFIED_REASONS.noChanges &&
    reason !== NOT_VERIFIED_REASONS.unattributedOnly
  )
    return "Run /plan check to rerun the checks.";
  if (gap === "findings" && build.verification?.trials?.incompleteReason)
    return `${GAP_HINTS["trials-not-run"]} ${GAP_HINTS.findings}`;
  return gap && GAP_HINTS[gap];
}
