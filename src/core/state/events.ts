// The schemas of stored events, which every later release must be able to read. See ../migrations/README.md.

import { type Static, type TObject, type TProperties, type TSchema, Type } from "typebox";
import { PLAN_OPTION_DEFINITIONS, type PlanOptions } from "../plan-options.ts";
import { STEP_STATUSES } from "../tools.ts";
import { CHECK_RESULT, FORMAT_3_TRIAL_RESULTS } from "./evidence.ts";
import { MUTATION_RESULTS } from "./mutation-results.ts";
import { OPERATION } from "./operation.ts";
import { TEST_DECLARATIONS, TRIAL_RESULTS } from "./trial-results.ts";

const text = Type.String();
const flag = Type.Boolean();
const count = Type.Integer({ minimum: 0 });
const optional = Type.Optional;
const list = <Item extends TSchema>(item: Item) => Type.Immutable(Type.Array(item));
const fields = <Fields extends TProperties>(properties: Fields): TObject<Fields> => Type.Object(properties);

const posture = Type.Unsafe<PlanOptions>(
  fields(Object.fromEntries(PLAN_OPTION_DEFINITIONS.map(({ key }) => [key, optional(flag)]))),
);
const comment = fields({ line: count, passage: text, text, sent: optional(flag) });
const grant = Type.Union([fields({ tool: text }), fields({ command: text })]);
const answer = fields({ question: text, chosen: list(text), words: optional(text) });
const plannedFile = fields({ path: text, isNew: flag, mentioned: flag, exact: optional(flag) });
const skippedFile = fields({ path: text, why: text });
const lineComment = fields({
  path: text,
  line: count,
  side: Type.Enum(["old", "new"]),
  quote: text,
  text,
  itemId: optional(text),
});
const modelOverride = fields({ phase: Type.Enum(["planModel", "buildModel"]), model: text, own: text });
const approvedStep = fields({
  text,
  status: optional(Type.Enum(STEP_STATUSES)),
  note: optional(text),
  /** The files listed in the step's `Files:` line. */
  files: optional(list(plannedFile)),
  /** The step's number before the amendment. */
  was: optional(count),
});
const fileChange = {
  path: text,
  kind: Type.Enum(["added", "modified", "deleted", "renamed"]),
  from: optional(text),
  lines: optional(fields({ added: count, removed: count })),
  ignored: optional(flag),
};
const changeSummary = fields({
  files: list(fields(fileChange)),
  unsure: optional(list(fields({ ...fileChange, call: text }))),
  coverageWarnings: list(text),
  uncompared: optional(flag),
});
/** The result of an undo or a redo. `failed` has log paths; `files` and `kept` have display paths for the model. */
const restored = fields({ failed: list(text), files: list(text), kept: list(skippedFile) });

/** `trialError` is the reason that trial preparation failed. */
const trialOutcome = { trials: optional(TRIAL_RESULTS), trialError: optional(text) };

export const USAGE_CATEGORIES = ["planning", "subagents", "building"] as const;

export const EVENT_SCHEMAS = {
  entered: fields({ task: text, posture }),
  /** The task was set after entry, or the session switched between interactive and print mode. */
  adjusted: fields({ task: optional(text), posture: optional(posture) }),
  /** `store` is the plan's snapshot store, and `root` is the directory that its paths are relative to. */
  recording: fields({ store: text, root: text, rootId: optional(text) }),
  /** `snapshot` is the baseline of the review's workspace change report, captured when planning began. */
  began: fields({ snapshot: text }),
  blocked: fields({ call: text }),
  allowed: fields({ call: text, scope: Type.Enum(["once", "plan", "always"]), grants: list(grant) }),
  /** The user disabled permission requests for this plan. */
  silenced: fields({}),
  answered: fields({ answers: list(answer) }),
  /** A new version, or an amendment during a build. Its text is `text`, or that of version number `sameAs`. */
  submitted: fields({
    version: count,
    author: Type.Enum(["model", "editor", "file"]),
    text: optional(text),
    sameAs: optional(count),
    byEdits: optional(flag),
    comments: optional(list(comment)),
    replies: optional(list(fields({ to: count, text }))),
    words: optional(text),
    /** For a saved plan, the planned files that have changed since it was saved. */
    outdated: optional(list(text)),
  }),
  commented: fields({ version: count, comment }),
  /** The reviewer asked a question about a block. The version remains undecided. */
  asked: fields({ version: count, question: comment }),
  /** The model answered the open question without changing the plan. */
  replied: fields({ version: count, text }),
  /** `how` is `revise` for a change request, `closed` for a dismissed review, `declined` for a plain rejection. */
  rejected: fields({
    version: count,
    how: Type.Enum(["revise", "closed", "declined"]),
    reason: optional(text),
    sent: list(comment),
  }),
  delivered: fields({ version: count }),
  approved: fields({
    version: count,
    by: Type.Enum(["person", "timer", "command-line"]),
    fresh: flag,
    stepwise: optional(flag),
    steps: list(approvedStep),
    /** The planned files. Absent if the `scope` setting is "off". */
    files: optional(list(plannedFile)),
    checks: list(text),
    /** The invalid commands of verify blocks and of the setting `checks`. Their blocks are not in `checks`. */
    invalidChecks: optional(list(text)),
    /** The approved test declarations. Approval by the timer includes only the `(new)` declarations. */
    declarations: optional(TEST_DECLARATIONS),
  }),
  /** `request` is the id of the active user request. Its operations are reassigned to the build's steps. */
  stepped: fields({ step: count, status: Type.Enum(STEP_STATUSES), note: optional(text), request: optional(text) }),
  logged: fields({ operations: list(OPERATION) }),
  /** Adds a plan from a later point in the session tree, so that this branch can hold its operation log. */
  carried: fields({ task: text, inherited: optional(count) }),
  /**
   * Build changes that the operation log cannot store. `at` is a file's location if that differs from `path`. `earlier`
   * is set if the files changed before any checks ran.
   */
  unlogged: fields({ files: list(fields({ ...fileChange, at: optional(text) })), why: text, earlier: optional(flag) }),
  /** File changes may not have been recorded. `why` is the reason, as a full sentence. */
  missed: fields({ why: text }),
  /** `call` delegated work to the background. `snapshot` is the file state at the time of `call`. */
  handedOn: fields({ call: text, snapshot: text }),
  /** A call that could run tests has ended, so the current test files form a revision. */
  ran: fields({}),
  /** The format 3 equivalent of `ran`. */
  tested: fields({ command: text, passed: flag }),
  /** Replaces the unsent comments on the build's diff. */
  annotated: fields({ comments: list(lineComment) }),
  /** A file in the build's diff was marked or unmarked as reviewed. `stamp` is the file's diff hash. */
  marked: fields({ stamp: text, reviewed: flag }),
  /** The build's change summary. `sinceChecks` lists the build's files and other files changed after the checks. */
  summarized: fields({
    summary: changeSummary,
    sinceChecks: optional(fields({ own: list(text), others: list(text) })),
  }),
  checked: fields({
    results: list(CHECK_RESULT),
    snapshot: optional(text),
    ...trialOutcome,
    /** The id of the trials that continue in the background. */
    pendingTrials: optional(text),
    findings: optional(FORMAT_3_TRIAL_RESULTS),
    unverifiedReason: optional(text),
    /** Set on results migrated from a release without trials, whose verdict is preserved. */
    predatesTrials: optional(flag),
  }),
  /** The background trials with the id `pendingTrials` have ended. */
  tried: fields({ pendingTrials: text, ...trialOutcome }),
  /** Mutation testing has ended for the check run whose snapshot is `snapshot`. */
  mutated: fields({ snapshot: optional(text), mutation: MUTATION_RESULTS, isBackground: optional(flag) }),
  /** The user accepted findings or completed manual checks, or revoked the acceptance. `by` is git's `user.name`. */
  accepted: fields({ ids: list(text), isAccepted: flag, by: optional(text) }),
  /** The build summary was shown without closing the build, for example by `/plan check`. */
  summaryShown: fields({}),
  closed: fields({ unverifiedReason: optional(text) }),
  /** The user commented on a closed build or asked to recheck it. The model's next changes belong to the build. */
  reopened: fields({}),
  /** Saved before an undo or a redo writes files. An undo reopens `steps`; `whole` is set if it covers the build. */
  restoring: fields({ operation: OPERATION, steps: list(count), whole: optional(flag) }),
  undone: restored,
  redone: restored,
  /** The pending `restoring` operation wrote no file and is discarded. */
  unrestored: fields({}),
  /** `/plan commit` made `commits`. Each blob in `files` holds its file's first `logLength` operations. */
  committed: fields({
    commits: list(fields({ id: text, subject: text })),
    files: list(fields({ path: text, id: text, logLength: count })),
  }),
  /** The pending amendment was dropped, or an interrupted build was resumed. */
  resumed: fields({}),
  left: fields({}),
  /** The build was adopted from another session. Each event in `history` is validated like a stored event. */
  adopted: fields({ history: list(Type.Unknown()) }),
  /** Another session adopted the build. During an amendment, the new plan `successor` keeps the gate enabled. */
  lost: fields({ successor: optional(text) }),
  /** The gate was enabled because the session has unreadable entries. */
  recovered: fields({}),
  /** Pi's usage figures for one model request, or for one tool call's subagents. `cost` is in US dollars. */
  spent: fields({ category: Type.Enum(USAGE_CATEGORIES), tokens: Type.Number(), cost: Type.Number() }),
  switched: fields({ modelOverride: optional(modelOverride) }),
};

export type EventType = keyof typeof EVENT_SCHEMAS;
export type PlanEvent = {
  [Name in EventType]: { readonly type: Name; readonly planId: string } & Readonly<
    Name extends "adopted" ? Adoption : Static<(typeof EVENT_SCHEMAS)[Name]>
  >;
}[EventType];
export type StoredEvent = PlanEvent & { readonly v: number; readonly at: number };
interface Adoption {
  history: readonly StoredEvent[];
}
export type EventOf<Name extends EventType> = Extract<PlanEvent, { type: Name }>;

export type StepStatus = (typeof STEP_STATUSES)[number];
/** `model` replaces the user's model `own` during `phase`. Both use the format `provider/model:thinking-level`. */
export type ModelOverride = Readonly<Static<typeof modelOverride>>;
