// Messages to the model about the verdict and the findings.
import type { Build } from "../state/state.ts";
import type { Finding } from "../state/trial-results.ts";
import { joinNonEmpty, truncateText } from "../text.ts";
import { formatFinding } from "../verification/findings/describe-finding.ts";
import { computeVerdict, getOpenFindings, type VerificationGap } from "../verification/verdict.ts";

const MAX_LISTED_FINDINGS = 20;
const MAX_QUOTED_MESSAGES = 3;

const GAP_INSTRUCTIONS: Readonly<Record<VerificationGap, string>> = {
  findings:
    "Make the tests match the plan, fix the implementation until they pass, and report the step again. " +
    "If a test had to change, tell the user why instead; only the user can accept a finding.",
  "skipped-step": "Tell the user why.",
  "trials-running": "Trials are reruns of the checks. The user gets the verdict when they finish, so do not wait.",
  "trials-not-run": "The cause is unrelated to the implementation, so take no action.",
  "no-dependent-test":
    "If the change is a refactoring or is not testable, tell the user. " +
    "Otherwise add a test that fails without the change and that these checks run, and report the step again.",
};

export function formatFindingList(findings: readonly Finding[]): string {
  const lines = findings.slice(0, MAX_LISTED_FINDINGS).map((finding, index) => {
    const message = index < MAX_QUOTED_MESSAGES && finding.message;
    return joinNonEmpty("\n", [
      `- ${formatFinding(finding)}`,
      message && `<failure>\n${truncateText(message, 500)}\n</failure>`,
    ]);
  });
  const omittedCount = findings.length - lines.length;
  return joinNonEmpty("\n", [...lines, omittedCount > 0 && `- and ${omittedCount} more`]);
}

/** Returns the verdict, the open findings and the instructions for resolving them. */
export function formatVerdictInstructions(build: Build): string {
  const { name, reason, gap } = computeVerdict(build);
  if (name === "verified") return `It is verified: ${reason}. Any further change invalidates that.`;
  if (!gap) return `It is not verified: ${reason}. Do not claim more than that.`;
  const sentence = gap === "findings" ? "the tests differ from what the plan declared." : `${reason}.`;
  const findings = formatFindingList(getOpenFindings(build));
  return joinNonEmpty("\n", [`Its checks pass, but it is not verified: ${sentence}`, findings, GAP_INSTRUCTIONS[gap]]);
}

/** Formats the verdict for results that the model did not await. */
export function formatCurrentVerdict(build: Build): string {
  const { name, reason } = computeVerdict(build);
  const verdict = `The verdict is now "${name}": ${reason}. Act on this only if the user asks.`;
  return joinNonEmpty("\n", [verdict, formatFindingList(getOpenFindings(build))]);
}

export function formatBackgroundVerdict(build: Build): string {
  return `The background trials have ended. ${formatCurrentVerdict(build)}`;
}
