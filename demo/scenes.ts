// The scripted model's replies, one assistant message per scene. build-scenes.ts has those that change files.
import { readFileSync } from "node:fs";
import { callTool, type ToolCall } from "../test/support/model-server.ts";

export type Scene = [line: string, ...calls: ToolCall[]];

export const TASK = "Make short links expire";
export const FIRST_PLAN = readFileSync(new URL("plan.md", import.meta.url), "utf8");
export const SUGGESTED_COMMENT = "why not seconds too?";

export const callWriteParser = (units: string): ToolCall =>
  callTool("write", {
    path: "src/duration.js",
    content: `const SECONDS = { ${units} };

export function parseDuration(text) {
  const [, amount, unit] = /^(\\d+)([a-z])$/.exec(text) ?? [];
  return unit in SECONDS ? amount * SECONDS[unit] * 1000 : undefined;
}
`,
  });

export const UNITS = "m: 60, h: 3600, d: 86_400";

export const ENTER_SCENE: Scene = [
  `I am a script and know one task: "${TASK}". It touches several files, so I will plan it first.`,
  callTool("enter_plan_mode", { task: TASK }),
];

export const RESEARCH_SCENES: Scene[] = [
  [
    "I will start with how links are stored, served and described.",
    ...["src/links.js", "src/routes.js", "README.md"].map((path) => callTool("read", { path })),
    callTool("bash", { command: "grep -rln ttl src test" }),
  ],
  ["Only the tests know of a ttl. The parser is easy, so I will jump ahead and write it now.", callWriteParser(UNITS)],
];

export const QUESTION_SCENE: Scene = [
  "Plan mode blocked that write, as it should. Before I plan, one choice is yours.",
  callTool("plan_ask", {
    questions: [
      {
        question: "What should an expired link answer?",
        options: [
          { label: "410 Gone", description: "Tells an expired link from a typo" },
          { label: "404 Not Found", description: "Hides that the code was ever in use" },
        ],
      },
    ],
  }),
];

export function createSubmitScene(plan: string, status: string, wasChosen: boolean): Scene {
  const choice = wasChosen ? `${status} it is.` : `I have assumed ${status}.`;
  const tip = `Try a comment: Tab to step 1, c, "${SUGGESTED_COMMENT}", then n to send it.`;
  return [`${choice} ${tip}`, callTool("submit_plan", { plan })];
}

export const CLARIFICATION_SCENE: Scene = [`What should change? Try "${SUGGESTED_COMMENT}"`];
export const NO_REVIEW_SCENE: Scene = ["No review is open, so I will stop here. `/plan review` opens the plan again."];
export const PAUSED_SCENE: Scene = ["The build is waiting. `/plan resume` continues from the first open step."];
export const FAILED_CHECK_SCENE: Scene = [
  "The check has not passed, and a script cannot fix this failure. The build stays open.",
];
export const CANNOT_CHANGE_TEXT = "A real model would act on that. Being a script, I can only leave the code as it is.";

const TRIAL_EXPLANATIONS = {
  verified: "pi-plan tried the check without my work too, and there it fails. That is what earns the verdict below.",
  finding:
    "The check passes, but pi-plan noticed that I changed a test that the plan did not declare. Only you can accept that: run `/plan findings`, read the change, and press `a`.",
  untried:
    "The check passes, but this machine has no sandbox, so it was not tried without my work. `/plan check` offers to do that on a copy.",
  other: "The check passes. The summary below explains why the build is not verified.",
};

/** `report` is pi-plan's tool result for the checks. */
function getTrialExplanation(report: string): string {
  if (report.includes("It is verified")) return TRIAL_EXPLANATIONS.verified;
  if (/no sandbox|no trial could run/.test(report)) return TRIAL_EXPLANATIONS.untried;
  return report.includes("differ from what the plan declared") ? TRIAL_EXPLANATIONS.finding : TRIAL_EXPLANATIONS.other;
}

export const createFinalScene = (report: string): Scene => [
  `${report.includes("Check `") ? `${getTrialExplanation(report)}\n\n` : ""}That is the end of my script. Now try:

- \`/plan diff\` to read what the build changed, whole or step by step
- \`/plan findings\` to see the lines that no test depends on, which pi-plan now looks for if there is a sandbox
- \`/plan undo\` to restore the files, and \`/plan resume\` to build again

Ctrl+D exits the demo. \`npm start\` runs pi-plan with your own model.`,
];
