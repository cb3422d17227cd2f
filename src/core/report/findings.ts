// Formats the findings with their evidence as plain text, for `/plan findings` outside the terminal.

import type { PlanWithBuild } from "../state/state.ts";
import type { Finding } from "../state/trial-results.ts";
import { joinNonEmpty } from "../text.ts";
import { formatExcerpts, formatFinding } from "../verification/findings/describe-finding.ts";
import { getOpenFindings } from "../verification/verdict.ts";
import { getManualChecks, MANUAL_CHECKS_HEADING } from "./build-summary.ts";
import { formatMutationReport } from "./untested-changes.ts";

const MAX_MESSAGE_LINES = 12;

export function formatFindingsReport(plan: PlanWithBuild): string {
  const { trials } = plan.build.verification ?? {};
  const open = getOpenFindings(plan.build);
  const accepted = trials?.findings.filter((finding) => !open.includes(finding)) ?? [];
  const manualChecks = getManualChecks(plan).map(({ text, isDone }) => `  ${isDone ? "☑" : "□"} ${text}`);
  return joinNonEmpty("\n\n", [
    open.length === 0 &&
      (trials ? "No open findings." : "The trials have not run, so there are no findings. Run /plan check."),
    ...open.map(formatWithEvidence),
    accepted.length > 0 && ["Accepted:", ...accepted.map((finding) => `  ${formatFinding(finding)}`)].join("\n"),
    formatMutationReport(plan.build),
    manualChecks.length > 0 && [`${MANUAL_CHECKS_HEADING}:`, ...manualChecks].join("\n"),
  ]);
}

function formatWithEvidence(finding: Finding, index: number): string {
  const messageLines = finding.message?.trim().split("\n").slice(0, MAX_MESSAGE_LINES) ?? [];
  const evidence = [...formatExcerpts(finding), ...messageLines.map((line) => `> ${line}`)];
  return [`${index + 1}. ${formatFinding(finding)}`, ...evidence.map((line) => `   ${line}`)].join("\n");
}
