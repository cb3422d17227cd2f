import type { EffectCollector } from "../effect-collector.ts";
import type { ParsedCall } from "../rules/rule.ts";

export type ScriptEffect = "reads" | "writes" | "runs" | "unknown";

export function reportScript(effects: EffectCollector, call: ParsedCall, source: string, effect: ScriptEffect): void {
  const part = `${call.name} ${source}`;
  if (effect === "writes") effects.addLocalChange(part, "writes to a file", call.args);
  if (effect === "runs") effects.addUnknown(part, "runs another program");
  if (effect === "unknown") effects.addUnknown(part, "has a script that plan mode cannot classify");
}
