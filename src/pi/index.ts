import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { registerEventHandlers } from "./event-handlers.ts";
import { PlanFlag } from "./headless/plan-flag.ts";
import { markDescendantProcesses } from "./headless/process-origin.ts";
import { PlanModeLoader } from "./loader.ts";
import { PiSession } from "./runtime/session.ts";
import { registerTools } from "./tools.ts";
import { registerTranscriptRenderers } from "./transcript-renderers.ts";

/** Registers pi-plan's handlers, tools, renderers and command. Pi calls this again for every session. */
export default function registerExtension(pi: ExtensionAPI): void {
  markDescendantProcesses();
  const loader = new PlanModeLoader(new PiSession(pi));
  registerEventHandlers(pi, loader, new PlanFlag(pi));
  registerTools(pi, loader);
  registerTranscriptRenderers(pi, loader);
  pi.registerCommand("plan", {
    description: "Research read-only, review a plan, then build",
    getArgumentCompletions: (argument) => loader.loaded?.completeCommand(argument) ?? [],
    handler: async (argument, ctx) => void (await (await loader.load(ctx)).runCommand(argument, ctx)),
  });
}
