import { type Comment, formatBlockQuote } from "../src/core/document/comments.ts";
import { getCurrentStepAssignment } from "../src/core/operations/attribution.ts";
import type { PlanOptions } from "../src/core/plan-options.ts";
import type { ChangeSummary, FileChange } from "../src/core/state/changes.ts";
import type { EventOf, PlanEvent, StepStatus } from "../src/core/state/events.ts";
import { ABSENT_FILE, FILE_MODE } from "../src/core/state/operation.ts";
import { getAllPlans, getLatestVersion, type Plan, type PlanVersion } from "../src/core/state/state.ts";
import { createPlanStore, type PlanStore } from "../src/core/state/store.ts";
import { computeApprovalFields } from "../src/core/use-cases/approval.ts";
import { createSubmittedEvent } from "../src/core/use-cases/submission.ts";

type WithoutPlanId<Event> = Event extends PlanEvent ? Omit<Event, "planId"> : never;

/** Builds a session by dispatching real events: `buildSession().enter(task).submit(text).approve()`. */
export class SessionBuilder {
  readonly events: PlanEvent[] = [];
  readonly plans: PlanStore = createPlanStore({ now: () => 0, save: (event) => this.events.push(event) });

  get plan(): Plan {
    return this.plans.getState().plan as Plan;
  }

  get version(): PlanVersion {
    return getLatestVersion(this.plan) as PlanVersion;
  }

  add(event: WithoutPlanId<PlanEvent>, planId: string = this.plan.id): this {
    if (!this.plans.dispatch({ ...event, planId }))
      throw new Error(`${event.type} is not valid in the current plan state.`);
    return this;
  }

  enter(task = "a task", posture: PlanOptions = {}): this {
    return this.add({ type: "entered", task, posture }, `plan-${getAllPlans(this.plans.getState()).length + 1}`);
  }

  submit(
    text: string,
    author: PlanVersion["author"] = "model",
    details: Pick<PlanVersion, "replies" | "words" | "outdated"> = {},
  ): this {
    return this.add({ ...createSubmittedEvent(this.plan, author, text), ...details });
  }

  /** Adds the comment `text` to the first block that contains `searchText`. */
  comment(searchText: string, text: string): this {
    return this.add({
      type: "commented",
      version: this.version.number,
      comment: this.#createComment(searchText, text),
    });
  }

  ask(searchText: string, text: string): this {
    return this.add({ type: "asked", version: this.version.number, question: this.#createComment(searchText, text) });
  }

  reply(text: string): this {
    return this.add({ type: "replied", version: this.version.number, text });
  }

  reject(reason?: string, how: EventOf<"rejected">["how"] = "revise"): this {
    return this.add({ type: "rejected", version: this.version.number, how, reason, sent: this.version.comments });
  }

  approve(by: EventOf<"approved">["by"] = "person"): this {
    const commitments = computeApprovalFields(
      this.plan,
      this.version,
      { checks: [], scope: "report" },
      (files) => [...files],
      by,
    );
    return this.add({ type: "approved", version: this.version.number, by, fresh: false, ...commitments });
  }

  /** Logs a model operation that creates the file at `path`. */
  write(path: string): this {
    const after = { kind: "content", id: "0".repeat(40), mode: FILE_MODE } as const;
    const stepAssignment = this.plan.build && getCurrentStepAssignment(this.plan.build);
    const changes = [{ path, before: ABSENT_FILE, after }];
    return this.add({
      type: "logged",
      operations: [{ id: `${this.plan.log.length}`, kind: "model", changes, ...stepAssignment }],
    });
  }

  /** Records `files` as the build's change summary. */
  summarize(files: readonly FileChange[], overrides: Partial<ChangeSummary> = {}): this {
    return this.add({ type: "summarized", summary: { files, coverageWarnings: [], ...overrides } });
  }

  step(step: number, status: StepStatus, note?: string): this {
    return this.add({ type: "stepped", step, status, note });
  }

  #createComment(searchText: string, text: string): Comment {
    const target = this.version.document.blocks.find((candidate) => candidate.text.includes(searchText));
    if (!target) throw new Error(`No block contains "${searchText}".`);
    return { line: target.line, passage: formatBlockQuote(target), text };
  }
}

export function buildSession(): SessionBuilder {
  return new SessionBuilder();
}
