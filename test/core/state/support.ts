import { INITIAL_TURN_STATE, reduceTurn } from "../../../src/core/state/turn.ts";
import { buildSession } from "../../../stories/session-builder.ts";

export const createPlanText = (...steps) =>
  `# Birds\n\n## Steps\n\n${steps.map((step, index) => `${index + 1}. ${step}`).join("\n")}\n`;
export const withChecks = (plan, ...commands) => `${plan}\n\`\`\`sh verify\n${commands.join("\n")}\n\`\`\`\n`;

export const STEPS = ["Feed the ibis", "Count the herons", "Ring the egrets"];
export const createBuildHistory = (plan = createPlanText(...STEPS)) => buildSession().enter().submit(plan).approve();
export const getStepStatuses = ({ plan }) => plan.build.steps.map(({ status }) => status);

export const reduceTurnEvents = (...events) => events.reduce(reduceTurn, INITIAL_TURN_STATE);
export const createReplyEvent = (text, ...names) => ({
  type: "model-replied",
  text,
  calls: names.map((name) => ({ name, arguments: {} })),
  completed: true,
});
