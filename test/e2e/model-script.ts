// The plan text and scripted tool calls that most end-to-end tests share.
import { callTool } from "../support/e2e-fixture.ts";
import type { Reply } from "../support/model-server.ts";

export const TASK = "Add a greeting";

export const PLAN = `# Greet the user

## Steps

1. Write the greeting in \`hello.txt\`
2. Mention it in \`README.md\`

## Risks

Nobody may wave back.
`;

export const REVISED_PLAN = PLAN.replace("Write the greeting", "Write a warm greeting");

/** A phrase that only the planning instructions contain. */
export const INSTRUCTIONS = "Research first.";

export const callEnterPlanMode = (posture = {}) => callTool("enter_plan_mode", { task: TASK, ...posture });
export const callSubmitPlan = (plan = PLAN) => callTool("submit_plan", { plan });
export const callWrite = (path = "hello.txt") => callTool("write", { path, content: "Hello\n" });
export const callBash = (command: string) => callTool("bash", { command });
export const callPlanStep = (number: number, status: string, note?: string) =>
  callTool("plan_step", { step: number, status, note });

/** Creates a reply that keeps the model's turn running until the test calls `resolve`. */
export function createDeferredReply() {
  const { promise, resolve } = Promise.withResolvers<Reply>();
  let isRequested = false;
  return {
    turn: () => {
      isRequested = true;
      return promise;
    },
    wasRequested: () => isRequested,
    resolve,
  };
}

export const countOccurrences = (text: string, part: string) => text.split(part).length - 1;
