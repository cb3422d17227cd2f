import type { OverlayHandle } from "@earendil-works/pi-tui";
import type { Label } from "../../core/report/labels.ts";
import type { ReviewActions, ReviewDecision } from "../../core/screens/review.ts";
import { getLatestVersion } from "../../core/state/state.ts";
import { createSubmittedEvent } from "../../core/use-cases/submission.ts";
import { showCustomDialog } from "../runtime/dialogs/custom-dialog.ts";
import type { ScreenFactory, ScreenHost } from "../runtime/screens.ts";
import { Countdown } from "./countdown.ts";
import type { ReviewDependencies } from "./dependencies.ts";
import { editPlanText } from "./editor.ts";
import type { ReviewDialogOptions } from "./metadata-store.ts";

/** Shows the full-screen review. Resolves to `undefined` if it is aborted, and rejects if rendering fails. */
export function showReviewOverlay(
  deps: ReviewDependencies,
  screens: ScreenFactory,
  options: ReviewDialogOptions,
): Promise<ReviewDecision | undefined> {
  const { session, plans, dispatcher } = deps;
  const { metadata, signal, getTimerSeconds } = options;
  const planId = plans.getState().plan?.id ?? "";
  let overlay: OverlayHandle | undefined;
  let countdown: Countdown | undefined;
  const { ui } = session.ctx;
  const blocked = { kind: "permission", message: "Review the plan" } as const;
  const onHandle = (handle: OverlayHandle): OverlayHandle => (overlay = handle);

  return showCustomDialog<ReviewDecision>(ui, { signal, fullScreen: true, blocked, onHandle }, (host, decide) => {
    const actions: ReviewActions = {
      decide,
      comment: (version, comment) => dispatcher.dispatch({ type: "commented", planId, version, comment }) === "applied",
      edit: () => editLatestVersion(deps, options, host, overlay).finally(() => countdown?.restart()),
      save: deps.savePlan,
      copy: deps.copyPlan,
    };
    const canApproveStepwise = session.settings.checkpoints;
    const onActivity = (): void => countdown?.restart();
    const firstRender = Promise.withResolvers<void>();
    void metadata.load(firstRender.promise);
    const screen = screens.mountReview(host, { plans, metadata, actions, canApproveStepwise, onActivity });
    const seconds = getTimerSeconds();
    if (seconds !== undefined) {
      countdown = new Countdown({
        seconds,
        // Pause while another extension's dialog covers the review, or if an edit has disqualified auto-approval.
        isPaused: () => screen.isBusy() || overlay?.isFocused() === false || getTimerSeconds() === undefined,
        onTick: screen.setCountdown,
        onExpiry: () => decide({ type: "approved", by: "timer", fresh: false, version: screen.getVersionNumber() }),
      });
      countdown.restart();
    }
    return {
      ...screen.component,
      render(width) {
        firstRender.resolve();
        return screen.component.render(width);
      },
    };
  }).finally(() => countdown?.stop());
}

async function editLatestVersion(
  { session, plans, dispatcher }: ReviewDependencies,
  { metadata, signal }: ReviewDialogOptions,
  { tui }: ScreenHost,
  overlay: OverlayHandle | undefined,
): Promise<Label> {
  const { externalEditor } = session.pi.getSettings();
  const text = getLatestVersion(plans.getState().plan)?.document.text ?? "";
  const edited = await editPlanText(text, { externalEditor, ui: session.ctx.ui, tui, overlay, signal });
  if ("note" in edited) return edited.note;
  const { plan } = plans.getState();
  if (!plan || signal.aborted || dispatcher.dispatch(createSubmittedEvent(plan, "editor", edited.text)) !== "applied") {
    session.ctx.ui.setEditorText(edited.text);
    return { text: "Your edit could not be saved, so the plan is unchanged. It is in Pi's editor.", tone: "error" };
  }
  void metadata.load();
  return { text: "Saved your edit as a new plan version.", tone: "success" };
}
