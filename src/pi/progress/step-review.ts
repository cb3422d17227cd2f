import { formatLineComments, STEP_REVIEW_MESSAGES } from "../../core/prompts/changes.ts";
import { getFirstOpenStepNumber, isBuildActive, type PlanWithBuild, type State } from "../../core/state/state.ts";
import type { ProgressDependencies } from "./dependencies.ts";

export interface StepInterruption {
  /** The tool result for the model. */
  readonly text: string;
  readonly endsTurn: boolean;
  /** The status shown in the transcript instead of the reported status. */
  readonly verdict?: string;
}

/** Shows the diff of `step` for step-by-step approval. Resolves to undefined if the build continues. */
export async function reviewStep(
  deps: ProgressDependencies,
  planId: PlanWithBuild["id"],
  step: number,
  signal: AbortSignal | undefined,
): Promise<StepInterruption | undefined> {
  const { session, plans, dispatcher, undo } = deps;
  if (!session.isInteractive) return stopNonInteractiveBuild(deps, step);
  const isValid = ({ plan }: State): boolean => plan?.id === planId && isBuildActive(plan);
  const request = { signal, isValid, notice: `Step ${step} is ready for review.`, blocksTurn: true };

  for (;;) {
    const { plan } = plans.getState();
    const outcome = plan && (await undo.showDiff(plan, { ...request, afterStep: step }));
    if (outcome?.action === "continue") return undefined;
    if (outcome?.action === "send") {
      dispatcher.dispatch({ type: "stepped", planId, step, status: "started" });
      const comments = formatLineComments(outcome.comments, outcome.words);
      return {
        text: STEP_REVIEW_MESSAGES.commented(step, comments),
        endsTurn: false,
        verdict: `changes requested: ${comments}`,
      };
    }
    if (outcome?.action !== "undo") return { text: STEP_REVIEW_MESSAGES.stopped(step), endsTurn: true };
    // Reopen the diff unless the undo restored files.
    if ((await undo.undoTarget({ kind: "from-step", step }, signal ?? session.endSignal)) === "written")
      return { text: STEP_REVIEW_MESSAGES.undone(step), endsTurn: true, verdict: "undone" };
  }
}

/** The next step needs the user's approval. After the last step, only the approved checks remain. */
function stopNonInteractiveBuild({ session, plans }: ProgressDependencies, step: number): StepInterruption | undefined {
  const build = plans.getState().plan?.build;
  if (!build || getFirstOpenStepNumber(build) === 0) return undefined;
  session.notify(
    `The plan was approved step by step, so the build stopped after step ${step}. Run /plan resume in an interactive session to continue.`,
  );
  return { text: STEP_REVIEW_MESSAGES.nonInteractive(step), endsTurn: true };
}
