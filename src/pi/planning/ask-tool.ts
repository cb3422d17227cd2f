import type { AgentToolResult } from "@earendil-works/pi-coding-agent";
import type { Static } from "typebox";
import { ASK_ERRORS, formatAnswer, formatAskResult, validateQuestions } from "../../core/prompts/questions.ts";
import type { Answer } from "../../core/questions.ts";
import { getActivePlan } from "../../core/state/state.ts";
import { formatSingleLine } from "../../core/text.ts";
import { canAskUser } from "../../core/use-cases/interactivity.ts";
import { createTextResult, type ToolCallContext } from "../runtime/tool-call.ts";
import type { ASK_PARAMETERS } from "../runtime/tool-parameters.ts";
import {
  createCachedLinesComponent,
  renderResultAsWarning,
  type ToolResultRenderer,
  wrapWithPrefix,
} from "../runtime/transcript.ts";
import type { PlanningDependencies } from "./dependencies.ts";
import { showQuestionsDialog } from "./questions-dialog.ts";

export interface AskDetails {
  readonly answers?: readonly Answer[];
}

export async function runAskTool(
  deps: PlanningDependencies,
  { questions }: Static<typeof ASK_PARAMETERS>,
  { signal }: ToolCallContext<AskDetails>,
): Promise<AgentToolResult<AskDetails>> {
  const { session, plans, dispatcher } = deps;
  const plan = getActivePlan(plans.getState());
  const errorMessage = plan ? validateQuestions(questions) : ASK_ERRORS.noPlan;
  if (!plan || errorMessage) throw new Error(errorMessage);
  if (!canAskUser(session.ctx.mode, plan)) return createTextResult(ASK_ERRORS.nonInteractive, {});

  const response = await showQuestionsDialog(deps, plan.id, questions, signal);
  if (!response) return createTextResult(ASK_ERRORS.closed, {});
  const { answers, stopped } = response;
  dispatcher.dispatch({ type: "answered", planId: plan.id, answers });
  if (stopped && getActivePlan(plans.getState())?.id === plan.id) session.ctx.abort();
  return createTextResult(formatAskResult(response), { answers });
}

export const renderAskResult: ToolResultRenderer = (result, _options, theme) => {
  const { answers }: AskDetails = Object(result.details);
  if (!answers) return renderResultAsWarning(result, theme);
  return createCachedLinesComponent((width) =>
    answers.flatMap((answer) => [
      ...wrapWithPrefix(theme.fg("muted", "? "), theme.fg("muted", formatSingleLine(answer.question)), width, true),
      ...wrapWithPrefix("  ", theme.fg("accent", formatSingleLine(formatAnswer(answer)) || "(no answer)"), width, true),
    ]),
  );
};
