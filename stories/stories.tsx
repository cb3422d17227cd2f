import type { ReactElement } from "react";
import { createStore } from "zustand/vanilla";
import type { PermissionRequest } from "../src/core/permission.ts";
import type { Question } from "../src/core/questions.ts";
import type { ReviewMetadata } from "../src/core/report/review-metadata.ts";
import { INITIAL_TURN_STATE, type TrialProgress, type TurnState } from "../src/core/state/turn.ts";
import { ApprovalOverlay } from "../src/ui/ApprovalOverlay.tsx";
import type { RenderContext } from "../src/ui/base/view.ts";
import { Dashboard } from "../src/ui/Dashboard.tsx";
import { type DashboardOptions, DashboardView } from "../src/ui/dashboard/view.ts";
import { PermissionDialog } from "../src/ui/PermissionDialog.tsx";
import { ProgressWidget } from "../src/ui/ProgressWidget.tsx";
import { QuestionsDialog } from "../src/ui/QuestionsDialog.tsx";
import { StatusLine } from "../src/ui/StatusLine.tsx";
import { buildLostSession, createCatalog } from "./catalog.ts";
import { COMMIT_STORIES } from "./commit.tsx";
import {
  CLIENTS_QUESTION,
  CONTROL_CHARACTER_REQUEST,
  LONG_QUESTION,
  LONG_SCRIPT_REQUEST,
  MCP_REQUEST,
  openPermissionDialog,
  openQuestionsDialog,
  STORE_QUESTION,
  TEST_RUN_REQUEST,
} from "./dialogs.ts";
import { DIFF_STORIES } from "./diff.tsx";
import { FINDINGS_STORIES } from "./findings.ts";
import { ReviewDriver } from "./review-driver.ts";
import {
  buildCommentedSession,
  buildFailedStepSession,
  buildInProgressSession,
  buildMultiPlanSession,
  buildRevisedSession,
  buildSubmittedSession,
  HIDDEN_TEXT_PLAN,
  PLAN_V1,
} from "./samples.ts";
import { buildSession, type SessionBuilder } from "./session-builder.ts";
import {
  BASIC_METADATA,
  buildAmendedTestsSession,
  buildAmendmentSession,
  buildAnsweredSession,
  buildBackgroundTrialsSession,
  buildCheckingSession,
  buildDeclaredTestsSession,
  buildDiscussedSession,
  buildFailedCheckSession,
  buildFullMetadataSession,
  buildOpenQuestionSession,
  buildRevisedAfterQuestionSession,
  buildVerifiedSession,
  FULL_METADATA,
  SAVED_PLANS,
  TTL_ANSWER,
} from "./stages.ts";
import { TRANSCRIPT_STORIES } from "./transcript.tsx";
import { UNDO_STORIES } from "./undo.tsx";
import { encodePaste, KEYS } from "./view-driver.ts";

export type Story = (renderContext: RenderContext) => Promise<ReactElement>;

const createReviewStory =
  (buildFixture: () => SessionBuilder, act?: (driver: ReviewDriver, buildFixture: SessionBuilder) => unknown): Story =>
  async (renderContext) => {
    const builder = buildFixture();
    const driver = new ReviewDriver(builder, renderContext);
    await act?.(driver, builder);
    return <ApprovalOverlay store={driver.view.store} />;
  };

const createMetadataStory =
  (buildFixture: () => SessionBuilder, metadata: Partial<ReviewMetadata>, ...keys: string[]): Story =>
  async (renderContext) => {
    const driver = new ReviewDriver(buildFixture(), renderContext, metadata);
    await driver.press(...keys);
    return <ApprovalOverlay store={driver.view.store} />;
  };

const createDashboardStoryWithOptions =
  (buildFixture: () => SessionBuilder, options: Partial<DashboardOptions>, ...keys: string[]): Story =>
  async (renderContext) => {
    const view = new DashboardView({
      ...renderContext,
      plans: buildFixture().plans,
      root: "/project",
      catalog: [],
      now: () => 0,
      close() {},
      ...options,
    });
    for (const key of keys) view.handleKey(key);
    return <Dashboard store={view.store} />;
  };

const createDashboardStory = (buildFixture: () => SessionBuilder, ...keys: string[]): Story =>
  createDashboardStoryWithOptions(buildFixture, {}, ...keys);

const createCatalogStory =
  (buildFixture: () => SessionBuilder, ...keys: string[]): Story =>
  (renderContext) =>
    createDashboardStoryWithOptions(
      buildFixture,
      { catalog: createCatalog(), startsAt: "catalog" },
      ...keys,
    )(renderContext);

const createPermissionStory =
  (request: PermissionRequest, ...keys: string[]): Story =>
  async (renderContext) => {
    const driver = openPermissionDialog(request, renderContext);
    await driver.press(...keys);
    return <PermissionDialog store={driver.view.store} />;
  };

const createQuestionsStory =
  (questionList: readonly Question[], ...keys: string[]): Story =>
  async (renderContext) => {
    const driver = openQuestionsDialog(questionList, renderContext);
    await driver.press(...keys);
    return <QuestionsDialog store={driver.view.store} />;
  };

const createTrialProgress = (isBackground: boolean): TrialProgress => ({
  running: ["withoutImplementation", "baseline"],
  finishedCount: 1,
  totalCount: 3,
  // The widget reads the real clock. A start in the future always displays 0:00.
  startedAt: Number.MAX_SAFE_INTEGER,
  isBackground,
});

const createStatusStory =
  (buildFixture: () => SessionBuilder, trials?: TrialProgress): Story =>
  async ({ theme }) => (
    <StatusLine
      plans={buildFixture().plans}
      turn={createStore(() => ({ ...INITIAL_TURN_STATE, trials }))}
      theme={theme}
    />
  );

const createProgressStory =
  (buildFixture: () => SessionBuilder, isRunning: boolean, activity: Pick<TurnState, "check" | "trials"> = {}): Story =>
  async (renderContext) => (
    <ProgressWidget
      plans={buildFixture().plans}
      turn={createStore(() => ({ ...INITIAL_TURN_STATE, isRunning, ...activity }))}
      renderContext={createStore(() => renderContext)}
    />
  );

const searchFor = (driver: ReviewDriver, query: string): Promise<void> => driver.press("/", ...query, KEYS.enter);

export const STORIES: Readonly<Record<string, Story>> = {
  "review/first version": createReviewStory(buildSubmittedSession),
  "review/scrolled to the end, with a table": createReviewStory(buildSubmittedSession, (driver) => driver.press("G")),
  "review/countdown": createReviewStory(buildSubmittedSession, ({ view }) => view.setCountdown(42)),
  "review/key ignored as typing": createReviewStory(buildSubmittedSession, (driver) => driver.type("why")),
  "review/reason prompt": createReviewStory(buildCommentedSession, (driver) =>
    driver.press("n", ..."Split step 4 in two, so that the WebSocket change can ship alone"),
  ),
  "review/multi-line reason": createReviewStory(buildSubmittedSession, (driver) =>
    driver.press("n", ..."Use these limits:", "\n", encodePaste("retry:\r  max: 3\r  wait: 5")),
  ),
  "review/key from a non-Latin layout": createReviewStory(buildSubmittedSession, (driver) => driver.press("т")),
  "review/key during the input delay": createReviewStory(buildSubmittedSession, (driver) => driver.type("y")),
  "review/multi-line comment": createReviewStory(
    () => buildSubmittedSession().comment("30 days", "Too long. Either:\n  - 12 hours, sliding\n  - 7 days, fixed"),
    (driver) => searchFor(driver, "30 days"),
  ),
  "review/search": createReviewStory(buildSubmittedSession, (driver) => searchFor(driver, "redis")),
  "review/search without a match": createReviewStory(buildSubmittedSession, (driver) => searchFor(driver, "postgres")),
  "review/comment prompt": createReviewStory(buildSubmittedSession, async (driver) => {
    await searchFor(driver, "30 days");
    await driver.press("c", ..."Too long");
  }),
  "review/comments": createReviewStory(buildCommentedSession, (driver) => searchFor(driver, "Fall back")),
  "review/revision": createReviewStory(buildRevisedSession),
  "review/revision, next change": createReviewStory(buildRevisedSession, (driver) => driver.press("]")),
  "review/revision, full feedback": createReviewStory(buildRevisedSession, (driver) => driver.press("g")),
  "review/revision, changes hidden": createReviewStory(buildRevisedSession, (driver) => driver.press("d")),
  "review/conversation panel": createMetadataStory(buildDiscussedSession, BASIC_METADATA),
  "review/reply with an unchanged plan": createMetadataStory(buildAnsweredSession, BASIC_METADATA),
  "review/question prompt": createReviewStory(buildSubmittedSession, async (driver) => {
    await searchFor(driver, "30 days");
    await driver.press("a", ..."Where does 30 come from?");
  }),
  "review/answered question": createReviewStory(
    () => buildOpenQuestionSession().reply(TTL_ANSWER),
    (driver) => searchFor(driver, "30 days"),
  ),
  "review/unanswered question": createReviewStory(buildOpenQuestionSession, (driver) => searchFor(driver, "30 days")),
  "review/question followed by a revision": createMetadataStory(buildRevisedAfterQuestionSession, BASIC_METADATA),
  "review/question followed by a revision without a reply": createMetadataStory(
    () =>
      buildOpenQuestionSession().submit(
        `${buildOpenQuestionSession().version.document.text}\nThe TTL follows the cookie.\n`,
      ),
    BASIC_METADATA,
  ),
  "review/truncated metadata": createMetadataStory(buildFullMetadataSession, FULL_METADATA),
  "review/details page": createMetadataStory(buildFullMetadataSession, FULL_METADATA, "v"),
  "review/sent and pending comments": createReviewStory(
    () => buildCommentedSession().reject(undefined, "closed").comment("direct reads", "One commit for each."),
    (driver) => searchFor(driver, "Fall back"),
  ),
  "review/amendment": createMetadataStory(buildAmendmentSession, BASIC_METADATA),
  "review/declared tests": createMetadataStory(buildDeclaredTestsSession, BASIC_METADATA),
  "review/amended tests": createMetadataStory(buildAmendedTestsSession, BASIC_METADATA),
  "review/amendment that requires manual approval": createReviewStory(
    () => buildAmendmentSession("npm run test:redis", { autoSubmit: true }),
    ({ view }) => view.setCountdown(60),
  ),
  "review/comment save failure": createReviewStory(buildSubmittedSession, (driver) => {
    driver.canSave = false;
    return driver.press("c", ..."Name the store", KEYS.enter);
  }),
  "review/edited": createReviewStory(buildSubmittedSession, (driver, buildFixture) => {
    driver.runExternalAction = () => {
      buildFixture.submit(PLAN_V1.replace("a hash of", "a SHA-256 of"), "editor");
      return { text: "Saved your edit as a new plan version.", tone: "success" };
    };
    return driver.press("e");
  }),
  "review/editor missing": createReviewStory(buildSubmittedSession, (driver) => {
    driver.runExternalAction = () => ({
      text: "The editor vmi was not found. Check $VISUAL and $EDITOR. The plan is unchanged.",
      tone: "error",
    });
    return driver.press("e");
  }),
  "review/saved": createReviewStory(buildSubmittedSession, (driver) => driver.press("s")),
  "review/copied": createReviewStory(buildSubmittedSession, (driver) => driver.press("C")),
  "review/fresh context confirmation": createReviewStory(buildSubmittedSession, (driver) => driver.press("f")),
  "review/help page": createReviewStory(buildSubmittedSession, (driver) => driver.press("?")),
  "review/escaped invisible text": createReviewStory(() => buildSession().enter().submit(HIDDEN_TEXT_PLAN)),

  "dashboard/empty": createDashboardStory(buildSession),
  "dashboard/list": createDashboardStory(buildMultiPlanSession),
  "dashboard/finished plan": createDashboardStory(buildMultiPlanSession, KEYS.down),
  "dashboard/history": createDashboardStory(buildMultiPlanSession, KEYS.enter, " "),
  "dashboard/version diff": createDashboardStory(buildMultiPlanSession, KEYS.enter, KEYS.right, KEYS.right),
  "dashboard/with saved plans": createDashboardStoryWithOptions(buildMultiPlanSession, { catalog: SAVED_PLANS }, "G"),
  "dashboard/earlier builds": createCatalogStory(buildSession),
  "dashboard/earlier builds below session plans": createCatalogStory(buildMultiPlanSession),
  "dashboard/earlier build, Enter during the input delay": createCatalogStory(buildSession, KEYS.enter),
  "dashboard/earlier build, detail view": createCatalogStory(buildSession, KEYS.right),
  "dashboard/build open in another process": createCatalogStory(buildSession, "j", KEYS.enter),
  "dashboard/corrupt build": createCatalogStory(buildSession, ..."jjjj"),
  "dashboard/build in a newer format": createCatalogStory(buildSession, ..."jjjjj"),
  "dashboard/build adopted by another session": createDashboardStory(buildLostSession),
  "dashboard/checks and files": createDashboardStory(buildVerifiedSession, KEYS.enter, " "),
  "dashboard/amendment diff": createDashboardStory(buildAmendmentSession, KEYS.enter, KEYS.left),

  "permission/shell command": createPermissionStory(TEST_RUN_REQUEST),
  "permission/tool with a description and annotations": createPermissionStory(MCP_REQUEST),
  "permission/long call without grants": createPermissionStory(LONG_SCRIPT_REQUEST),
  "permission/scrolled to the end": createPermissionStory(LONG_SCRIPT_REQUEST, "G"),
  "permission/escaped control characters": createPermissionStory(CONTROL_CHARACTER_REQUEST),
  "permission/after Enter": createPermissionStory(TEST_RUN_REQUEST, KEYS.enter),
  "permission/refusal reason prompt": createPermissionStory(
    TEST_RUN_REQUEST,
    "r",
    ..."It needs the staging database. Read the tests instead.",
  ),
  "permission/key ignored as typing": createPermissionStory(TEST_RUN_REQUEST, "w"),

  "questions/single question": createQuestionsStory([STORE_QUESTION]),
  "questions/multiple choice": createQuestionsStory(
    [STORE_QUESTION, CLIENTS_QUESTION, LONG_QUESTION],
    KEYS.enter,
    "1",
    "3",
  ),
  "questions/custom answer": createQuestionsStory(
    [STORE_QUESTION],
    "4",
    ..."Redis, but",
    "\n",
    ..."a separate instance",
  ),
  "questions/empty custom answer": createQuestionsStory([STORE_QUESTION], "4", KEYS.enter),
  "questions/option with custom text": createQuestionsStory([STORE_QUESTION], "4", ..."version 7", KEYS.escape),
  "questions/answers kept after Tab": createQuestionsStory(
    [STORE_QUESTION, CLIENTS_QUESTION, LONG_QUESTION],
    "2",
    KEYS.tab,
    "4",
    ..."TV",
    KEYS.tab,
  ),
  "questions/selected option without focus": createQuestionsStory([STORE_QUESTION], "2", KEYS.down),
  "questions/long and wide text": createQuestionsStory([LONG_QUESTION, STORE_QUESTION]),
  "questions/key ignored as typing": createQuestionsStory([STORE_QUESTION], "w"),

  ...DIFF_STORIES,
  ...FINDINGS_STORIES,
  ...UNDO_STORIES,
  ...COMMIT_STORIES,
  ...TRANSCRIPT_STORIES,

  "status/drafting": createStatusStory(() => buildSession().enter()),
  "status/plan options": createStatusStory(() =>
    buildSession().enter("a task", { ultracode: true, autoSubmit: true }).submit(PLAN_V1),
  ),
  "status/revising": createStatusStory(() => buildSubmittedSession().reject()),
  "status/open question": createStatusStory(buildOpenQuestionSession),
  "status/background trials": createStatusStory(buildBackgroundTrialsSession, createTrialProgress(true)),
  "status/building": createStatusStory(buildFailedStepSession),

  "progress/agent running": createProgressStory(buildInProgressSession, true),
  "progress/open step before the current step": createProgressStory(
    () => buildSubmittedSession().approve().step(1, "done").step(3, "started"),
    true,
  ),
  "progress/check running": createProgressStory(buildCheckingSession, true, {
    check: { command: "npm test", number: 1, total: 2 },
  }),
  "progress/trial running": createProgressStory(buildCheckingSession, true, { trials: createTrialProgress(false) }),
  "progress/failing check": createProgressStory(buildFailedCheckSession, false),
  "progress/stopped with failed and skipped steps": createProgressStory(buildFailedStepSession, false),
};
