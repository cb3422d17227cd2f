import type { AgentToolResult } from "@earendil-works/pi-coding-agent";
import type { Static } from "typebox";
import { RESEARCH_UNAVAILABLE_MESSAGE } from "../../../core/prompts/tools.ts";
import type { ToolCallContext } from "../../runtime/tool-call.ts";
import type { RESEARCH_PARAMETERS } from "../../runtime/tool-parameters.ts";
import type { PlanningDependencies } from "../dependencies.ts";
import type { SubagentConsent } from "./consent.ts";
import type { ResearchDetails } from "./details.ts";

export async function runResearchTool(
  deps: PlanningDependencies,
  consent: SubagentConsent,
  { questions }: Static<typeof RESEARCH_PARAMETERS>,
  { ctx, signal, onUpdate }: ToolCallContext<ResearchDetails>,
): Promise<AgentToolResult<ResearchDetails>> {
  const { session, plans } = deps;
  const { plan } = plans.getState();
  if (plan?.phase !== "planning") throw new Error(RESEARCH_UNAVAILABLE_MESSAGE);
  const { runResearch } = await import("./index.ts");
  return runResearch(questions, {
    ctx,
    onUpdate,
    pi: session.pi,
    model: session.settings.researchModel,
    task: plan.task,
    getCapabilities: () => deps.getCapabilities(),
    requireConsent: (hooks, abortSignal) => consent.requireConsent(hooks, abortSignal),
    signal: AbortSignal.any([session.endSignal, ...(signal ? [signal] : [])]),
    isStillPlanning() {
      const currentPlan = plans.getState().plan;
      return currentPlan?.id === plan.id && currentPlan.phase === "planning";
    },
  });
}
