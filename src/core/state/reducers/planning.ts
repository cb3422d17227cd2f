import { hasSameAnchor, markCommentSent, upsertComment } from "../../document/comments.ts";
import { getPlanDocument } from "../../document/document.ts";
import type { EventOf, PlanEvent } from "../events.ts";
import { REMOVED_STEP, renumberSteps } from "../log.ts";
import { getLatestVersion, getNextVersionNumber, type Plan, type PlanVersion, type ReviewOutcome } from "../state.ts";

const MAX_BLOCKED_CALLS = 20;

export function reducePlanningEvent(plan: Plan, event: PlanEvent): Plan | undefined {
  switch (event.type) {
    case "adjusted":
      return { ...plan, task: event.task ?? plan.task, posture: event.posture ?? plan.posture };
    case "began":
      return { ...plan, began: event.snapshot };
    case "blocked": {
      const blocked = [...plan.blocked.slice(1 - MAX_BLOCKED_CALLS), event.call];
      return { ...plan, blockedCount: plan.blockedCount + 1, blocked };
    }
    case "allowed": {
      const { call, scope, grants } = event;
      return { ...plan, allowed: [...plan.allowed, { call, scope, grants }] };
    }
    case "silenced":
      return { ...plan, silenced: true };
    default: {
      const version = getLatestVersion(plan);
      return version && "version" in event && event.version === version.number
        ? reduceReviewEvent(plan, version, event)
        : undefined;
    }
  }
}

function reduceReviewEvent(plan: Plan, version: PlanVersion, event: PlanEvent): Plan | undefined {
  const updateVersion = (fields: Partial<PlanVersion>): Plan => ({
    ...plan,
    versions: plan.versions.with(-1, { ...version, ...fields }),
  });
  const setOutcome = (outcome: ReviewOutcome, fields?: Partial<PlanVersion>): Plan =>
    updateVersion({ ...fields, outcome, openQuestion: undefined });
  switch (event.type) {
    case "commented":
      return updateVersion({ comments: upsertComment(version.comments, event.comment) });
    case "asked":
      return updateVersion({ questions: [...(version.questions ?? []), event.question], openQuestion: event.question });
    case "replied": {
      const { questions, openQuestion } = version;
      if (!openQuestion) return undefined;
      return updateVersion({
        questions: questions?.with(-1, { ...openQuestion, answer: event.text }),
        openQuestion: undefined,
      });
    }
    case "delivered":
      return setOutcome({ kind: "delivered" });
    case "rejected": {
      const { how, sent, reason = version.feedback?.reason } = event;
      const comments = version.comments.map((comment) =>
        sent.some((each) => hasSameAnchor(each, comment)) ? markCommentSent(comment) : comment,
      );
      const feedback = { reason, comments: sent, renumbers: Boolean(version.feedback?.comments.length) };
      const rejected = setOutcome({ kind: "rejected", how, reason }, { feedback, comments });
      const closedReviewCount = (plan.closedReviewCount ?? 0) + Number(how === "closed");
      return { ...rejected, rejections: plan.rejections + 1, closedReviewCount };
    }
    case "approved": {
      const { by, fresh } = event;
      return reduceApproved(
        setOutcome({ kind: "approved", by, fresh }, { comments: version.comments.map(markCommentSent) }),
        event,
      );
    }
    default:
      return undefined;
  }
}

/** Creates the build or, for an amendment, updates it and preserves its operation log. */
function reduceApproved(plan: Plan, event: EventOf<"approved">): Plan {
  const { version, files, checks, invalidChecks, declarations, stepwise = false } = event;
  const earlier = plan.build?.steps ?? [];
  const steps = event.steps.map(({ was, status = "open" as const, ...step }) => ({
    ...step,
    status,
    reportedAt: status === "open" ? undefined : earlier[(was ?? 0) - 1]?.reportedAt,
  }));
  const build = {
    ...plan.build,
    version,
    steps,
    files,
    checks,
    invalidChecks,
    declarations,
    stepwise,
    verification: undefined,
  };
  const log = plan.build ? renumberSteps(plan.log, computeStepNumberMapping(earlier.length, event.steps)) : [];
  // A redo restores progress only for the steps that the amendment left unchanged.
  const undone = plan.undone.map(({ operation, steps: reopened }) => {
    const retainedSteps = event.steps.flatMap(({ was }, index) => {
      const step = reopened.get(was ?? 0);
      return step ? [[index + 1, step] as const] : [];
    });
    return { operation, steps: new Map(retainedSteps), phase: "building" as const };
  });
  return { ...plan, phase: "building", build, log, undone };
}

/** Maps each pre-amendment step to its new number, its replacement's number, or `DROPPED_STEP`. */
function computeStepNumberMapping(previousStepCount: number, steps: EventOf<"approved">["steps"]): number[] {
  const retainedSteps = new Map(steps.map(({ was }, index) => [was, index + 1]));
  let previous = 0;
  return Array.from({ length: previousStepCount }, (_, index) => {
    const isReplaced = previous < steps.length && steps[previous]?.was === undefined;
    const newNumber = retainedSteps.get(index + 1) ?? (isReplaced ? previous + 1 : REMOVED_STEP);
    if (newNumber !== REMOVED_STEP) previous = newNumber;
    return newNumber;
  });
}

export function reduceSubmitted(plan: Plan, event: EventOf<"submitted">): Plan | undefined {
  const { version: number, author, text, sameAs, byEdits, replies, words, outdated, comments = [] } = event;
  const document =
    text === undefined ? plan.versions.find((version) => version.number === sameAs)?.document : getPlanDocument(text);
  if (!document || number !== getNextVersionNumber(plan)) return undefined;
  return {
    ...plan,
    phase: "planning",
    // Files may have changed since the checks passed, which is detected only when the build closes.
    build: plan.phase === "finished" ? { ...plan.build, verification: undefined } : plan.build,
    began: plan.phase === "planning" ? plan.began : undefined,
    versions: [...plan.versions, { number, author, document, comments, byEdits, replies, words, outdated }],
    submissions: plan.submissions + Number(author !== "editor"),
  };
}
