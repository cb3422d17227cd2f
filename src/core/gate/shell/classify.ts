import { type Classification, EffectCollector } from "./effect-collector.ts";
import { walkCommandLine } from "./syntax/walker.ts";
import { type LateValues, VariableState } from "./variables.ts";

export interface ClassifyOptions {
  /** Command prefixes to classify as external reads. */
  readonly allowCommands: readonly string[];
  /** Defined if and only if a sandbox is available. */
  readonly scratchDirectory?: string | undefined;
}

/** Variable values in typical loops reach a fixed point in two passes. */
const MAX_PASSES = 3;

/** Classifies the effects of `command`. Throws `ShellParseError` if it does not parse. */
export function classifyCommand(command: string, options: ClassifyOptions): Classification {
  const trustedPrefixes = options.allowCommands.map((entry) => entry.match(/\S+/g)).filter((words) => words !== null);
  const lateValues: LateValues = { values: new Map(), hasWidened: false };
  for (let pass = 1; ; pass++) {
    const effects = new EffectCollector(options.scratchDirectory);
    lateValues.hasWidened = false;
    walkCommandLine(command, effects, new VariableState(lateValues), trustedPrefixes);
    if (lateValues.hasWidened && pass < MAX_PASSES) continue;
    if (lateValues.hasWidened)
      effects.addUnknown(command, "reassigns variables in a way that plan mode cannot analyze");
    return effects.getClassification();
  }
}
