export interface PlanOptionSpec {
  /** The option's name in the status line and in reports. */
  readonly name: string;
  readonly summary: string;
  readonly environmentVariable: string;
  /** The `/plan` flags that enable the option, long form first. */
  readonly flags: readonly string[];
  /** The subcommand that sets the option's default for the session. */
  readonly toggle?: string;
  /** The description of the `enter_plan_mode` parameter. If absent, the model cannot set the option. */
  readonly parameterDescription?: string;
  /** Appended to the planning prompt when the option is enabled. */
  readonly planningPrompt?: string;
  /** Appended to the build prompt when the option is enabled. */
  readonly buildPrompt?: string;
}

const OPTION_SPECS = {
  nonInteractive: {
    name: "non-interactive",
    summary: "Plan-only: in print and JSON mode the plan is the result",
    environmentVariable: "PI_PLAN_NONINTERACTIVE",
    flags: [],
    parameterDescription: "In print mode: the plan is the result.",
    planningPrompt:
      "This run is plan-only. No user can answer or approve: the plan is the result, and plan mode stays on.",
  },
  ultracode: {
    name: "ultracode",
    summary: "Research and design with dynamic workflows",
    environmentVariable: "PI_PLAN_ULTRACODE",
    flags: ["--ultracode", "--uc"],
    toggle: "ultracode",
    parameterDescription: "Research with dynamic workflows.",
    planningPrompt:
      "Ultracode is on: research and design with dynamic workflows, as far as plan mode allows. " +
      "List, read and scaffold workflows now, and put those that must run into the plan.",
  },
  ultracodeSteps: {
    name: "ultracode-steps",
    summary: "Run the steps with dynamic workflows",
    environmentVariable: "PI_PLAN_ULTRACODE_STEPS",
    flags: ["--ultracode-steps", "--uc-steps"],
    toggle: "steps-ultracode",
    parameterDescription: "Build with dynamic workflows.",
    planningPrompt:
      "Ultracode-steps is on: the steps will be executed with dynamic workflows. " +
      "For each step, name its workflow, its inputs and what can run in parallel.",
    buildPrompt: "Ultracode-steps is on: execute the steps with dynamic workflows (dynamic_workflow).",
  },
  autoSubmit: {
    name: "auto-submit",
    summary: "Approve automatically after a countdown",
    environmentVariable: "PI_PLAN_AUTO_SUBMIT",
    flags: ["--auto-submit"],
    toggle: "auto-submit",
  },
} as const satisfies Record<string, PlanOptionSpec>;

export type PlanOptionKey = keyof typeof OPTION_SPECS;
export type PlanOptions = Readonly<Partial<Record<PlanOptionKey, boolean>>>;
export type EnvironmentVariables = Readonly<Record<string, string | undefined>>;
export type PlanOptionDefinition = PlanOptionSpec & { readonly key: PlanOptionKey };

export const PLAN_OPTION_DEFINITIONS: readonly PlanOptionDefinition[] = Object.entries(OPTION_SPECS).map(
  ([key, option]) => ({
    ...option,
    key: key as PlanOptionKey,
  }),
);

/** Resolves each option independently, in order of precedence: `requested`, `toggles`, `env`, then `false`. */
export function resolvePlanOptions(
  requested: PlanOptions,
  toggles: PlanOptions,
  env: EnvironmentVariables,
): PlanOptions {
  const isEnabled = ({ key, environmentVariable }: PlanOptionDefinition): boolean =>
    requested[key] ?? toggles[key] ?? /^(1|true|on|yes)$/i.test(env[environmentVariable]?.trim() ?? "");
  return Object.fromEntries(PLAN_OPTION_DEFINITIONS.map((option) => [option.key, isEnabled(option)]));
}

/** Returns the options in the tool call's `parameters` that the model is allowed to set. */
export function getPlanOptionsFromArguments(parameters: Readonly<Record<string, unknown>>): PlanOptions {
  const provided = PLAN_OPTION_DEFINITIONS.filter(
    ({ key, parameterDescription }) => parameterDescription && typeof parameters[key] === "boolean",
  );
  return Object.fromEntries(provided.map(({ key }) => [key, parameters[key]]));
}

export function getEnabledPlanOptions(posture: PlanOptions): PlanOptionDefinition[] {
  return PLAN_OPTION_DEFINITIONS.filter(({ key }) => posture[key]);
}
