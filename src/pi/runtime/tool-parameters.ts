import { Type } from "typebox";
import { PLAN_OPTION_DEFINITIONS } from "../../core/plan-options.ts";
import type { StepStatus } from "../../core/state/events.ts";
import { STEP_STATUSES } from "../../core/tools.ts";

// Some providers require every parameter. Without `null`, the model would send `false` and override the user's option.
const planOptionParameters = PLAN_OPTION_DEFINITIONS.flatMap(({ key, parameterDescription: description }) =>
  description ? [[key, Type.Optional(Type.Unsafe<boolean>({ type: ["boolean", "null"], description }))] as const] : [],
);

export const ENTER_PARAMETERS = Type.Object({
  task: Type.String({ description: "The user's task, in full." }),
  ...Object.fromEntries(planOptionParameters),
});

export const SUBMIT_PARAMETERS = Type.Object({
  plan: Type.Optional(Type.String({ description: "The whole plan, in Markdown." })),
  edits: Type.Optional(Type.Array(Type.Object({ oldText: Type.String(), newText: Type.String() }))),
  replies: Type.Optional(Type.Array(Type.Object({ to: Type.Integer(), text: Type.String() }))),
});

export const STEP_PARAMETERS = Type.Object({
  step: Type.Integer({ description: "From 1." }),
  // Uses `enum` because some providers reject a union of constants.
  status: Type.Unsafe<StepStatus>({ type: "string", enum: STEP_STATUSES }),
  note: Type.Optional(Type.String({ description: "Why it failed, was skipped or differed." })),
});

const option = Type.Object({ label: Type.String(), description: Type.Optional(Type.String()) });
const question = Type.Object({
  question: Type.String(),
  options: Type.Array(option),
  multiple: Type.Optional(Type.Boolean()),
});
export const ASK_PARAMETERS = Type.Object({ questions: Type.Array(question) });

export const RESEARCH_PARAMETERS = Type.Object({ questions: Type.Array(Type.String()) });
