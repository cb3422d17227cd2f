import type { ThinkingLevel } from "@earendil-works/pi-agent-core";
import type { Api, Model } from "@earendil-works/pi-ai";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { parseModelName } from "../../../core/model-name.ts";
import { formatModelFallbackWarning } from "../../../core/prompts/research.ts";

export interface ModelSelection {
  readonly model: Model<Api>;
  readonly thinkingLevel: ThinkingLevel;
  readonly warning?: string;
}

export const formatModelName = ({ provider, id }: Model<Api>): string => `${provider}/${id}`;

/** Selects `configuredModel` if it is registered and has credentials, and otherwise the current model. */
export function selectSubagentModel(
  configuredModel: string | undefined,
  { model: current, modelRegistry }: Pick<ExtensionContext, "model" | "modelRegistry">,
  thinkingLevel: ThinkingLevel,
): ModelSelection {
  if (!current) throw new Error("No model is selected in Pi, so research subagents cannot start.");
  if (!configuredModel) return { model: current, thinkingLevel };
  const { provider, id, thinking = thinkingLevel } = parseModelName(configuredModel);
  const model = modelRegistry.find(provider, id);
  if (model && modelRegistry.hasConfiguredAuth(model)) return { model, thinkingLevel: thinking };
  const reason = model ? "has no credentials" : "is not a model that Pi knows";
  const warning = formatModelFallbackWarning(configuredModel, reason, formatModelName(current));
  return { model: current, thinkingLevel, warning };
}
