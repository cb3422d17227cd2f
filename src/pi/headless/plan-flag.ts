import { readFileSync } from "node:fs";
import path from "node:path";
import { type ExtensionAPI, getAgentDir } from "@earendil-works/pi-coding-agent";
import { resolvePlanOptions } from "../../core/plan-options.ts";
import { parseSettings } from "../../core/settings.ts";

export const PLAN_FLAG = "plan";

export interface PlanFlagInput {
  readonly hasPipedInput: boolean;
}

/** Whether `--plan` or an environment variable requests a plan. */
export function isPlanRequested(pi: ExtensionAPI): boolean {
  return pi.getFlag(PLAN_FLAG) === true || resolvePlanOptions({}, {}, process.env).nonInteractive === true;
}

/** Registers `pi --plan`. Pi accepts flags only while the extension loads. */
export class PlanFlag {
  readonly #pi: ExtensionAPI;
  #hasPipedInput = false;

  constructor(pi: ExtensionAPI) {
    this.#pi = pi;
    if (!isFlagEnabled()) return;
    const description = "Start in plan mode; with -p, print a plan and change nothing";
    pi.registerFlag(PLAN_FLAG, { description, type: "boolean" });
    // Pi reads stdin after extensions load. Unlike `on`, `prependListener` does not switch it to flowing mode.
    if (process.argv.some((argument) => argument.startsWith(`--${PLAN_FLAG}`)))
      process.stdin.prependListener("data", this.#handleInput);
  }

  /** Returns `undefined` if `--plan` was not passed. Call it after Pi has read stdin. */
  readInput(): PlanFlagInput | undefined {
    process.stdin.off("data", this.#handleInput);
    return this.#pi.getFlag(PLAN_FLAG) === true ? { hasPipedInput: this.#hasPipedInput } : undefined;
  }

  readonly #handleInput = (chunk: unknown): void => {
    this.#hasPipedInput ||= String(chunk).trim() !== "";
  };
}

/** Reads `plan.flag` from the global settings file, because flags are registered before Pi exposes its settings. */
function isFlagEnabled(): boolean {
  try {
    const text = readFileSync(path.join(getAgentDir(), "settings.json"));
    return parseSettings(JSON.parse(new TextDecoder().decode(text)).plan).settings.flag;
  } catch {
    return true;
  }
}
