// Messages to the model about check results, and prompts to continue an unfinished build.

import type { CheckRun } from "../state/evidence.ts";
import type { ContinuationKind } from "../state/retry-policy.ts";
import { type Build, getFailingChecks, isStepComplete } from "../state/state.ts";
import { joinNonEmpty } from "../text.ts";
import { formatCheckOutcome } from "../verification/verdict.ts";
import { formatOpenSteps } from "./building.ts";
import { formatCurrentVerdict, formatVerdictInstructions } from "./findings.ts";

const OUTPUT_LIMITS = { lines: 60, characters: 6000 };

const TEST_INTEGRITY_REMINDER =
  "Do not skip, delete or weaken a test, or change a check's configuration, to make it pass.";
const STOP_INSTRUCTION = "stop and tell the user why: that is an acceptable outcome.";
const FINAL_REPLY_INSTRUCTION =
  "The user is shown the checks, the findings and the changed files, so keep your final reply to a sentence or two.";

/** Wraps the end of `output`, where test runners print their summary, in `<tag>`. */
function formatOutputTail(tag: string, output: string = ""): string | undefined {
  const trimmed = output.trimEnd();
  const lines = trimmed.slice(-OUTPUT_LIMITS.characters).split("\n");
  const tail = lines.slice(-OUTPUT_LIMITS.lines).join("\n").toWellFormed();
  return trimmed ? `<${tag}>\n${tail.length < trimmed.length ? "…\n" : ""}${tail}\n</${tag}>` : undefined;
}

/** `build` must already include the results of `runs`. */
export function formatCheckResults(build: Build, runs: readonly CheckRun[]): string {
  return joinNonEmpty("\n\n", [
    formatCheckRuns(runs),
    hasFailure(runs)
      ? formatFailureInstructions(runs)
      : `The build is finished. ${formatVerdictInstructions(build)} ${FINAL_REPLY_INSTRUCTION}`,
  ]);
}

/** Reports a `/plan check` run, because the user may refer to its results and the verdict may have changed. */
export function formatManualCheckResults(build: Build, runs: readonly CheckRun[]): string {
  return joinNonEmpty("\n\n", [
    `The user ran the plan's checks with /plan check.\n${formatCheckRuns(runs)}`,
    joinNonEmpty(" ", [formatCurrentVerdict(build), hasFailure(runs) && TEST_INTEGRITY_REMINDER]),
  ]);
}

const hasFailure = (runs: readonly CheckRun[]): boolean => runs.some(({ result }) => result.outcome !== "passed");

function formatCheckRuns(runs: readonly CheckRun[]): string {
  const reports = runs.map(({ result, output, outputBefore }) =>
    joinNonEmpty("\n", [
      `Check \`${result.command}\` ${formatCheckOutcome(result)}.`,
      result.before === "passed" &&
        "The check passes with the build reverted, so the cause is in the changed code or tests.",
      result.outcome !== "passed" && formatOutputTail("output", output),
      result.before === "failed" && formatOutputTail("output_without_the_build", outputBefore),
    ]),
  );
  return reports.join("\n");
}

function formatFailureInstructions(runs: readonly CheckRun[]): string {
  return joinNonEmpty(" ", [
    "The build is not finished.",
    runs.some(({ result }) => result.before === "failed") &&
      "A check that failed without the build (but with the user's own edits) may fail for a new reason now.",
    runs.some(({ result, outputBefore }) => result.before === "failed" && outputBefore) &&
      "Compare the outputs. The earlier run had no network, and could write only in the project.",
    "If your changes are the cause, fix them, then report the step again to rerun the checks.",
    TEST_INTEGRITY_REMINDER,
    "If a check is wrong, or covers something outside this plan, amend the plan with submit_plan.",
    `Otherwise ${STOP_INSTRUCTION}`,
  ]);
}

export const CHECKS_NOT_RERUN_MESSAGE =
  "The checks failed twice and nothing has changed since, so they were not run again. This is their last result. " +
  "Another report without a change ends your turn.";

export const RETRIES_EXHAUSTED_MESSAGE = "The checks still fail and nothing has changed, so the turn ends here.";

export function formatContinuePrompt(kind: ContinuationKind, build: Build): string {
  const steps = build.steps.flatMap((step, index) => (isStepComplete(step) ? [] : index + 1));
  const remainingWork =
    steps.length > 0 ? formatOpenSteps(steps) : `The check \`${getFailingChecks(build)[0]?.command}\` has not passed.`;
  const report =
    steps.length > 1
      ? "Report each finished step with plan_step, and continue with the others."
      : "If the work is done, report it with plan_step; otherwise continue.";
  const next = {
    remind: `You changed files after your last report. ${remainingWork} ${report}`,
    "auto-continue": `${remainingWork} No user is available to answer, so continue the approved plan.`,
  }[kind];
  return `${next} If it cannot be done, mark the step failed with a note, or ${STOP_INSTRUCTION}`;
}

export const RUN_CHECKS_PROMPT =
  "The user requested a run of the plan's checks. Change nothing. To run them, report the last step again with plan_step, " +
  "using its current status.";
