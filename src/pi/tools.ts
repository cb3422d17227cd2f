import { defineTool, type ExtensionAPI, type ToolDefinition } from "@earendil-works/pi-coding-agent";
import type { Component } from "@earendil-works/pi-tui";
import type { TSchema } from "typebox";
import { TOOL_DESCRIPTIONS } from "../core/prompts/tools.ts";
import { ASK_TOOL, ENTER_TOOL, RESEARCH_TOOL, STEP_TOOL, SUBMIT_TOOL } from "../core/tools.ts";
import type { PlanModeLoader } from "./loader.ts";
import type { PlanMode } from "./plan-mode.ts";
import { createArgumentValidator } from "./runtime/tool-arguments.ts";
import type { ToolHandler } from "./runtime/tool-call.ts";
import {
  ASK_PARAMETERS,
  ENTER_PARAMETERS,
  RESEARCH_PARAMETERS,
  STEP_PARAMETERS,
  SUBMIT_PARAMETERS,
} from "./runtime/tool-parameters.ts";
import { createComponentWhenReady, createEmptyComponent } from "./runtime/transcript.ts";

type ToolDeclaration<Parameters extends TSchema> = Pick<
  ToolDefinition<Parameters>,
  "name" | "label" | "description" | "parameters"
>;

/** Registers every tool unconditionally, because a changing tool list would invalidate the prompt cache. */
export function registerTools(pi: ExtensionAPI, loader: PlanModeLoader): void {
  /** Registers a tool that runs sequentially, cannot be called from scripts, and validates its arguments strictly. */
  function registerTool<Parameters extends TSchema>(
    declaration: ToolDeclaration<Parameters>,
    getHandler: (mode: PlanMode) => ToolHandler<Parameters>,
  ): void {
    const renderWithHandler = (render: (handler: ToolHandler<Parameters>) => Component): Component =>
      createComponentWhenReady(() => loader.loaded && getHandler(loader.loaded), render);
    pi.registerTool(
      defineTool<Parameters, unknown>({
        ...declaration,
        renderShell: "self",
        exposure: "model-only",
        executionMode: "sequential",
        prepareArguments: createArgumentValidator(declaration.parameters),
        execute: async (_id, args, signal, onUpdate, ctx) =>
          getHandler(await loader.load(ctx)).run(args, { ctx, signal, onUpdate }),
        // The default renders nothing: Pi renders all calls of a message at once, before the earlier ones have run.
        renderCall: (...call) => renderWithHandler(({ renderCall = createEmptyComponent }) => renderCall(...call)),
        renderResult: (...result) => renderWithHandler(({ renderResult }) => renderResult(...result)),
      }),
    );
  }

  registerTool(
    { name: ENTER_TOOL, label: "Plan mode", description: TOOL_DESCRIPTIONS.enter, parameters: ENTER_PARAMETERS },
    ({ planning }) => planning.enterTool,
  );
  registerTool(
    { name: SUBMIT_TOOL, label: "Plan", description: TOOL_DESCRIPTIONS.submit, parameters: SUBMIT_PARAMETERS },
    ({ review }) => review.submitTool,
  );
  registerTool(
    { name: STEP_TOOL, label: "Plan step", description: TOOL_DESCRIPTIONS.step, parameters: STEP_PARAMETERS },
    ({ progress }) => progress.stepTool,
  );
  registerTool(
    { name: ASK_TOOL, label: "Question", description: TOOL_DESCRIPTIONS.ask, parameters: ASK_PARAMETERS },
    ({ planning }) => planning.askTool,
  );
  registerTool(
    {
      name: RESEARCH_TOOL,
      label: "Research",
      description: TOOL_DESCRIPTIONS.research,
      parameters: RESEARCH_PARAMETERS,
    },
    ({ planning }) => planning.researchTool,
  );
}
