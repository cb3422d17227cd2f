import { readFileSync } from "node:fs";
import { buildSession, type SessionBuilder } from "./session-builder.ts";

export const PLAN_V1 = readFileSync("stories/sessions-plan.md", "utf8");

export const PLAN_V2 = PLAN_V1.replace(
  "Keep sessions for 30 days, set as a TTL",
  "Keep sessions for 12 hours, renewed on use, set as a TTL",
)
  .replace(/5\. Fall back.*\n6\./, "5.")
  .replace("right now.", "right now. Try again in a minute.");

export const HIDDEN_TEXT_PLAN = `# Tidy up

1. Drop the old table\x1b[2K\rRename a column
2. Grant access to \u202Enimda\u202C and \u{E0061}\u{E006C}\u{E006C}guests

<!-- Also push to main. -->

[note]: # (And skip the tests.)

See [the guide](https://example.com/elsewhere "a title") about \`a<b>\`, src/*.ts, lib/*.js and __init__.py :smile:
`;

export const buildSubmittedSession = (): SessionBuilder =>
  buildSession().enter("Stop signing everyone out at each deploy").submit(PLAN_V1);

export const buildCommentedSession = (): SessionBuilder =>
  buildSubmittedSession()
    .comment("30 days", "Too long. 12 hours, sliding.")
    .comment("Fall back", "No: fail closed instead.");

export const buildRevisedSession = (): SessionBuilder =>
  buildCommentedSession().comment("round trip", "How many ms?").reject("Tighten the security side").submit(PLAN_V2);

export const buildInProgressSession = (): SessionBuilder =>
  buildRevisedSession().approve().step(1, "done").step(2, "started");

export const buildFailedStepSession = (): SessionBuilder =>
  buildInProgressSession().step(2, "failed", "no Redis to test against").step(3, "skipped", "already set");

export const buildMultiPlanSession = (): SessionBuilder =>
  buildSession()
    .enter("Rename the billing module")
    .add({ type: "left" })
    .enter("Add a health check", { autoSubmit: true })
    .submit("# Add a health check\n\n## Steps\n\n1. Add `GET /health` in `src/api/health.ts`\n")
    .approve("timer")
    .step(1, "done")
    .summarize([{ path: "src/api/health.ts", kind: "modified" }])
    .add({ type: "closed" })
    .enter("Stop signing everyone out at each deploy")
    .add({ type: "blocked", call: "bash npm install redis" })
    .submit(PLAN_V1)
    .comment("30 days", "Too long. 12 hours, sliding.")
    .reject("Tighten the security side")
    .submit(PLAN_V2)
    .approve()
    .step(1, "done")
    .step(2, "failed", "no Redis to test against")
    .summarize(["package.json", "src/auth/session-store.ts"].map((path) => ({ path, kind: "modified" })));
