// Selects the model for each phase. Model names use the settings format `provider/model:thinking-level`.
import { parseModelName } from "../model-name.ts";
import type { Settings } from "../settings.ts";
import type { ModelOverride } from "./events.ts";

interface ModelSelectionInput {
  readonly phase?: ModelOverride["phase"];
  readonly settings: Pick<Settings, ModelOverride["phase"]>;
  readonly current: string;
  /** `recorded` is this branch's override. `activeOverride` is the override of the previously open branch. */
  readonly recorded?: ModelOverride;
  readonly activeOverride?: ModelOverride;
}

/** Returns `target`, the model configured for `phase` if any, and `own`, the user's model to restore afterwards. */
export function selectPhaseModel({ phase, settings, current, recorded, activeOverride }: ModelSelectionInput): {
  target?: string;
  own: string;
} {
  const matchingOverride = [activeOverride, recorded].find((known) => known && isSameModel(known.model, current));
  const target = phase && (recorded?.phase === phase ? recorded.model : settings[phase]);
  return { target, own: matchingOverride?.own ?? current };
}

/** A different `selected` model replaces `own`. If only the thinking level differs, it is applied to `own`. */
export function applyUserModelSelection(modelOverride: ModelOverride, selected: string): ModelOverride {
  if (selected === modelOverride.model) return modelOverride;
  if (!isSameModel(selected, modelOverride.model)) return { ...modelOverride, model: selected, own: selected };
  const { provider, id } = parseModelName(modelOverride.own);
  return { ...modelOverride, model: selected, own: `${provider}/${id}:${parseModelName(selected).thinking}` };
}

function isSameModel(a: string, b: string): boolean {
  const [first, second] = [parseModelName(a), parseModelName(b)];
  return first.provider === second.provider && first.id === second.id;
}
