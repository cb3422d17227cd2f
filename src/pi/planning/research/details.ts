import type { SubagentOutcome } from "../../../core/prompts/research.ts";

export interface SubagentProgress {
  readonly question: string;
  readonly status: "working" | SubagentOutcome;
  readonly calls: number;
  /** The latest tool call while the subagent runs, or the error message after it fails. */
  readonly note?: string;
}

/** The `details` of a partial or final `plan_research` result. */
export interface ResearchDetails {
  /** The subagents' model, as "provider/model". */
  readonly model: string;
  /** Set if the `researchModel` setting is unusable or provider hooks are unavailable. */
  readonly warning?: string;
  readonly helpers: readonly SubagentProgress[];
}
