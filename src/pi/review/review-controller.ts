import type { ReviewDecision } from "../../core/screens/review.ts";
import type { EventOf } from "../../core/state/events.ts";
import { findLastNonEditorVersion, getLatestVersion, type State } from "../../core/state/state.ts";
import { computeApprovalFields, getCheckCommands, isAutoApprovalAllowed } from "../../core/use-cases/approval.ts";
import { canonicalizePlannedFiles } from "../../fs/canonical-paths.ts";
import { showWithPlainFallback } from "../runtime/dialogs/custom-dialog.ts";
import { showReviewConfirm } from "./confirm.ts";
import type { ReviewDependencies } from "./dependencies.ts";
import { createReviewMetadataStore } from "./metadata-store.ts";
import { showReviewOverlay } from "./overlay.ts";

/**
 * The decision event, or why there is none: the plan was replaced or cancelled (`stale`), the timer expired while a
 * user message was queued (`unread`), or the turn or session ended (`undecided`).
 */
export type ReviewResult = EventOf<"approved" | "rejected" | "asked"> | "stale" | "unread" | "undecided";

export const REVIEW_READY_NOTICE = "A plan is ready for review.";

/** Identifies the version under review. An edit by the user keeps the key, so the review stays open. */
function getReviewKey({ plan }: State): string | undefined {
  return plan?.phase === "planning" ? `${plan.id} ${findLastNonEditorVersion(plan)?.number}` : undefined;
}

/** Requests the user's decision on the latest plan version. At most one review is open at a time. */
export class ReviewController {
  readonly #deps: ReviewDependencies;
  #abortController?: AbortController;

  constructor(deps: ReviewDependencies) {
    this.#deps = deps;
  }

  get isOpen(): boolean {
    return this.#abortController !== undefined;
  }

  close(): void {
    this.#abortController?.abort();
    this.#abortController = undefined;
  }

  /**
   * Opens the review outside a tool call and does not await the decision, so Pi can accept other commands. Over RPC it
   * resolves after the confirm request is sent, so that request reaches the client before the command's response.
   */
  async reopen(): Promise<void> {
    const { session, dispatcher } = this.#deps;
    const shown = Promise.withResolvers<void>();
    void session.runAndReportErrors(async () => {
      const reviewResult = await this.requestDecision(undefined, shown.resolve).finally(shown.resolve);
      if (typeof reviewResult === "object") dispatcher.dispatch(reviewResult);
      if (reviewResult === "unread")
        session.notify("Auto-submit did not approve the plan, because the model has not read your message.");
    });
    if (session.ctx.mode === "rpc") await shown.promise;
  }

  async requestDecision(turnSignal?: AbortSignal, onConfirm?: () => void): Promise<ReviewResult> {
    const { plans, dialogs } = this.#deps;
    this.close();
    const abortController = new AbortController();
    this.#abortController = abortController;
    const reviewKey = getReviewKey(plans.getState());
    const isValid = (state: State): boolean => getReviewKey(state) === reviewKey;
    const signal = AbortSignal.any([abortController.signal, ...(turnSignal ? [turnSignal] : [])]);
    try {
      const decision = await dialogs.show({ signal, isValid, notice: REVIEW_READY_NOTICE }, (signal) =>
        this.#showDialog(signal, onConfirm),
      );
      if (abortController.signal.aborted || !isValid(plans.getState())) return "stale";
      if (!decision) return "undecided";
      const byTimer = decision.type === "approved" && decision.by === "timer";
      return byTimer && this.#getTimerSeconds() === undefined ? "unread" : this.#createEvent(decision);
    } finally {
      if (this.#abortController === abortController) this.#abortController = undefined;
    }
  }

  async #showDialog(signal: AbortSignal, onConfirm?: () => void): Promise<ReviewDecision | undefined> {
    const metadata = createReviewMetadataStore(this.#deps);
    const options = { metadata, signal, getTimerSeconds: () => this.#getTimerSeconds() };
    return showWithPlainFallback(this.#deps, "review", {
      showCustom: (screens) => showReviewOverlay(this.#deps, screens, options),
      showPlain: () => showReviewConfirm(this.#deps, options, onConfirm),
    });
  }

  #getTimerSeconds(): number | undefined {
    const { settings, ctx } = this.#deps.session;
    const { plan } = this.#deps.plans.getState();
    const version = getLatestVersion(plan);
    if (!plan?.posture.autoSubmit || !version) return undefined;
    const checks = getCheckCommands(version.document, settings);
    return isAutoApprovalAllowed(plan, checks, ctx.hasPendingMessages()) ? settings.autoSubmitSeconds : undefined;
  }

  #createEvent(decision: ReviewDecision): ReviewResult {
    const { settings, ctx } = this.#deps.session;
    const { plan } = this.#deps.plans.getState();
    const version = getLatestVersion(plan);
    if (!plan || version?.number !== decision.version) return "stale";
    if (decision.type === "asked") return { ...decision, planId: plan.id };
    if (decision.type === "rejected") return { ...decision, planId: plan.id, sent: version.comments };
    const fields = computeApprovalFields(
      plan,
      version,
      settings,
      (files) => canonicalizePlannedFiles(files, ctx.cwd),
      decision.by,
    );
    // An amendment inherits the build's step-by-step mode.
    return { ...decision, ...fields, planId: plan.id, stepwise: decision.stepwise || plan.build?.stepwise };
  }
}
