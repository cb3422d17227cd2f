// Fixtures of one plan with files and checks, at each stage from review to completion.

import { PlanDocument } from "../src/core/document/document.ts";
import type { PlanOptions } from "../src/core/plan-options.ts";
import type { SavedPlan } from "../src/core/report/plan-catalog.ts";
import type { ReviewMetadata } from "../src/core/report/review-metadata.ts";
import type { FileChange } from "../src/core/state/changes.ts";
import type { CheckResult } from "../src/core/state/evidence.ts";
import type { SurvivingMutant } from "../src/core/state/mutation-results.ts";
import type { TrialResults } from "../src/core/state/trial-results.ts";
import { NOT_VERIFIED_REASONS } from "../src/core/verification/verdict.ts";
import { FINDINGS } from "./finding-samples.ts";
import { buildSession, type SessionBuilder } from "./session-builder.ts";

const DRAFT = `# Move sessions from memory to Redis

A deploy no longer signs everyone out, and a second instance can serve any user.

## Steps

1. Add \`RedisSessionStore\`, keyed by a hash of the token
   Files: \`src/auth/redis-store.ts\` (new)
2. Keep sessions for 30 days, set as a TTL
   Files: \`src/config.ts\`
3. Read sessions through the store, and delete the old map
   Files: \`src/ws/upgrade.ts\`, \`src/auth/memory-store.ts\`

## Risks

- **Everyone is signed out once**, at the deploy that switches stores.
- Each request gains a round trip to Redis.

## Verification

\`\`\`sh verify
npm test
npm run typecheck
\`\`\`
`;
const REVISED = DRAFT.replace("30 days,", "12 hours, renewed on use,");

export const BASIC_METADATA: Partial<ReviewMetadata> = {
  files: [
    { path: "src/auth/redis-store.ts", mark: "new" },
    { path: "src/config.ts" },
    { path: "src/ws/upgrade.ts", mark: "never opened by the model" },
    { path: "src/auth/memory-store.ts" },
  ],
  workspaceChanges: { files: [], coverageWarnings: [] },
};

export const FULL_METADATA: Partial<ReviewMetadata> = {
  checks: ["npm test", "npm run typecheck", "docker compose run --rm api npm run test:integration -- --grep sessions"],
  unreadMessages: ["Leave the admin routes alone"],
  files: [...(BASIC_METADATA.files ?? []), { path: "src/api/**sign-out**\x1b[2J.ts", mark: "missing" }],
  workspaceChanges: {
    files: [{ path: "package.json", kind: "modified" }],
    coverageWarnings: ["vendor/engine is a repository of its own."],
  },
};

export const SAVED_PLANS: readonly SavedPlan[] = [
  {
    file: ".pi/plans/rate-limit-the-api.md",
    document: new PlanDocument("# Rate-limit the API\n\n1. Count requests by token\n2. Answer 429 above 100 a minute"),
    savedAt: new Date(2026, 10, 9).getTime(),
  },
  {
    file: ".pi/plans/drop-node-20.md",
    document: new PlanDocument("# Drop Node 20"),
    savedAt: new Date(2026, 8, 30).getTime(),
  },
];

const buildEnteredSession = (posture?: PlanOptions): SessionBuilder =>
  buildSession().enter("Stop signing everyone out at each deploy", posture);

export const buildDiscussedSession = (posture?: PlanOptions): SessionBuilder =>
  buildEnteredSession(posture)
    .submit(DRAFT)
    .comment("30 days", "Too long. 12 hours, sliding.")
    .comment("round trip", "How slow is that?")
    .reject()
    .submit(REVISED, "model", {
      replies: [{ to: 2, text: "About 0.3 ms in the same zone, and the rate limiter already makes one." }],
    });

export const buildAnsweredSession = (): SessionBuilder =>
  buildEnteredSession()
    .submit(DRAFT)
    .reject("Is step 3 safe for open sockets?")
    .submit(DRAFT, "model", {
      replies: [{ to: 1, text: "Yes: a socket reads its session once, at the upgrade.\nOpen ones never ask again." }],
      words: "I have left the plan as it was.",
    });

export const buildOpenQuestionSession = (): SessionBuilder =>
  buildEnteredSession()
    .submit(DRAFT)
    .comment("RedisSessionStore", "SHA-256, please.")
    .ask("30 days", "Where does 30 come from?");

export const TTL_ANSWER =
  "It is the cookie's **Max-Age** today, in `src/config.ts:12`.\n\n- A shorter TTL would sign people out early.";

export const buildRevisedAfterQuestionSession = (): SessionBuilder =>
  buildOpenQuestionSession().submit(REVISED, "model", {
    replies: [{ to: 1, text: "From an old default. The policy says 12 hours." }],
  });

const buildGrantAndAnswerSession = (): SessionBuilder =>
  buildEnteredSession()
    .add({ type: "allowed", call: "bash redis-cli info", scope: "plan", grants: [{ command: "redis-cli info" }] })
    .add({ type: "answered", answers: [{ question: "Which store?", chosen: ["Redis"] }] });

export const buildFullMetadataSession = (): SessionBuilder =>
  buildGrantAndAnswerSession().submit(DRAFT, "model", {
    words: "Step 3 is the risky one.",
    outdated: ["src/config.ts"],
  });

export const buildAmendmentSession = (check = "npm test", posture?: PlanOptions): SessionBuilder =>
  buildDiscussedSession(posture)
    .approve()
    .step(1, "done")
    .step(2, "done")
    .submit(REVISED.replace("3. Read", "3. Make the upgrade handler `async`\n4. Read").replace("npm test", check));

const PLANNED_CHANGES: readonly FileChange[] = [
  { path: "src/auth/memory-store.ts", kind: "deleted", lines: { added: 0, removed: 31 } },
  { path: "src/auth/redis-store.ts", kind: "added", lines: { added: 48, removed: 0 } },
  { path: "src/config.ts", kind: "modified", lines: { added: 3, removed: 1 } },
  { path: "src/ws/upgrade.ts", kind: "modified", lines: { added: 14, removed: 9 } },
];
const UNPLANNED_CHANGES: readonly FileChange[] = [
  { path: "assets/logo.png", kind: "modified" },
  {
    path: "packages/server/src/features/authentication/sessions/__tests__/会话存储/redis-store.integration.test.ts",
    kind: "renamed",
    from: "test/store.test.ts",
    lines: { added: 1204, removed: 2 },
  },
];
const createPassedResult = (command: string): CheckResult => ({ command, outcome: "passed" });

const buildTwoStepsDoneSession = (text: string, files: readonly FileChange[]): SessionBuilder =>
  buildGrantAndAnswerSession()
    .submit(text)
    .approve()
    .write(files[0]?.path ?? "")
    .summarize(files)
    .step(1, "done")
    .step(2, "done");

export const buildCheckingSession = (): SessionBuilder =>
  buildTwoStepsDoneSession(REVISED, PLANNED_CHANGES).step(3, "done");

export const buildFailedCheckSession = (): SessionBuilder =>
  buildCheckingSession().add({
    type: "checked",
    results: [{ command: "npm test", outcome: "failed", exitCode: 1 }, createPassedResult("npm run typecheck")],
  });

const PASSED_RESULTS = ["npm test", "npm run typecheck"].map(createPassedResult);
const VERIFYING_TRIAL_RESULTS: TrialResults = {
  findings: [],
  passedCount: 48,
  dependentCount: 3,
  dependentChecks: [],
  exitStatusChecks: [],
  preservesTests: false,
  testChanges: [],
};
const MANUAL_CHECK_PLAN = `${REVISED}\n- Sign in, deploy, and see that you are still signed in\n`;

/** Adds `entries` as the `Tests:` line of step 2. */
const declareTests = (text: string, entries: string): string =>
  text.replace("Files: `src/config.ts`", `$&, \`test/sessions.test.ts\`\n   Tests: ${entries}`);
const DECLARED_TESTS = "`survives a restart` (new), `expires a session` (changed)";

export const buildDeclaredTestsSession = (): SessionBuilder =>
  buildEnteredSession().submit(declareTests(REVISED, DECLARED_TESTS));

export const buildAmendedTestsSession = (): SessionBuilder =>
  buildDeclaredTestsSession()
    .approve()
    .step(1, "done")
    .submit(declareTests(REVISED, "`expires a session` (changed), `counts sessions` (removed)"));

const buildChangedTestSession = (text = REVISED): SessionBuilder =>
  buildTwoStepsDoneSession(declareTests(text, "`survives a restart` (new)"), [
    ...PLANNED_CHANGES,
    { path: "test/sessions.test.ts", kind: "modified", lines: { added: 22, removed: 4 } },
  ]).step(3, "done");

const buildCheckedSession = (
  trials: Partial<TrialResults> = {},
  session = buildChangedTestSession(),
  results = PASSED_RESULTS,
): SessionBuilder => session.add({ type: "checked", results, trials: { ...VERIFYING_TRIAL_RESULTS, ...trials } });

/** The build closes with `trials` overriding the results that would verify it. */
export const buildTrialSession = (trials: Partial<TrialResults>, session?: SessionBuilder): SessionBuilder =>
  buildCheckedSession(trials, session).add({ type: "closed" });

export const buildVerifiedSession = (): SessionBuilder => buildTrialSession({});

const SURVIVORS: readonly SurvivingMutant[] = [
  {
    path: "src/config.ts",
    line: 6,
    endLine: 6,
    description: 'without `?? "redis://localhost:6379"`',
    lines: ['  redisUrl: env.REDIS_URL ?? "redis://localhost:6379",'],
  },
  {
    path: "src/auth/redis-store.ts",
    line: 6,
    endLine: 6,
    description: "with `false` instead of `stored === null`",
    lines: ["    return stored === null ? undefined : JSON.parse(stored);"],
  },
];

export const buildUntestedSession = (survivors = SURVIVORS): SessionBuilder =>
  buildCheckedSession()
    .add({ type: "mutated", mutation: { mutantCount: 23, triedCount: 20, inconclusiveCount: 0, survivors } })
    .add({ type: "closed" });

export const buildFindingsSession = (): SessionBuilder =>
  buildTrialSession(
    { findings: [FINDINGS["changed-failing"], FINDINGS.skipped] },
    buildChangedTestSession(MANUAL_CHECK_PLAN),
  );

export const buildAcceptedFindingSession = (): SessionBuilder =>
  buildTrialSession({ findings: [FINDINGS["changed-failing"]] }).add({
    type: "accepted",
    ids: [FINDINGS["changed-failing"].id],
    isAccepted: true,
  });

export const buildRefactoringSession = (): SessionBuilder =>
  buildTrialSession(
    { dependentCount: 0, preservesTests: true },
    buildTwoStepsDoneSession(`${REVISED}\nTests: unchanged\n`, PLANNED_CHANGES).step(3, "done"),
  );

export const buildBackgroundTrialsSession = (): SessionBuilder =>
  buildChangedTestSession()
    .add({ type: "checked", results: PASSED_RESULTS, pendingTrials: "trials-1" })
    .add({ type: "closed" });

export const buildNoSandboxSession = (): SessionBuilder =>
  buildChangedTestSession()
    .add({ type: "checked", results: PASSED_RESULTS, trialError: "there is no sandbox" })
    .add({ type: "closed" });

export const buildFlakyCheckSession = (): SessionBuilder =>
  buildCheckedSession(
    {},
    buildTwoStepsDoneSession(MANUAL_CHECK_PLAN, PLANNED_CHANGES).step(3, "done"),
    PASSED_RESULTS.with(0, { ...createPassedResult("npm test"), flaky: true }),
  ).add({ type: "closed" });

export const buildSkippedStepSession = (): SessionBuilder =>
  buildCheckedSession(
    {},
    buildTwoStepsDoneSession(REVISED, PLANNED_CHANGES.slice(1, 3)).step(
      3,
      "skipped",
      "the socket server is being replaced",
    ),
  ).add({
    type: "closed",
  });

export const buildPreexistingFailureSession = (): SessionBuilder =>
  buildCheckingSession().add({
    type: "checked",
    results: PASSED_RESULTS.with(0, { command: "npm test", outcome: "failed", exitCode: 1, before: "failed" }),
  });

export const buildNoChangesSession = (): SessionBuilder =>
  buildGrantAndAnswerSession()
    .submit(REVISED)
    .approve()
    .step(1, "done")
    .step(2, "done")
    .step(3, "done")
    .add({ type: "checked", results: PASSED_RESULTS, unverifiedReason: NOT_VERIFIED_REASONS.noChanges })
    .add({ type: "closed" });

export const buildStaleVerdictSession = (): SessionBuilder =>
  buildCheckedSession().write("src/config.ts").add({ type: "closed" });

export const buildUnverifiedSession = (): SessionBuilder =>
  buildTwoStepsDoneSession(REVISED.slice(0, REVISED.indexOf("## Verification")), [
    ...PLANNED_CHANGES.slice(1, 3),
    ...UNPLANNED_CHANGES,
  ])
    .step(3, "skipped", "the socket server is being replaced")
    .add({ type: "closed" });
