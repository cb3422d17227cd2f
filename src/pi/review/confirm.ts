import { formatApprovalMessage, formatApprovalTitle } from "../../core/report/approval-confirm.ts";
import type { ReviewDecision } from "../../core/screens/review.ts";
import { getLatestVersion } from "../../core/state/state.ts";
import { showConfirm, showInput } from "../runtime/dialogs/builtin-dialogs.ts";
import { Countdown } from "./countdown.ts";
import type { ReviewDependencies } from "./dependencies.ts";
import type { ReviewDialogOptions } from "./metadata-store.ts";

/** Shows the review as Pi's built-in confirm dialog, with the full plan as its message. */
export async function showReviewConfirm(
  { session, plans }: ReviewDependencies,
  { metadata, signal, getTimerSeconds }: ReviewDialogOptions,
  onShown?: () => void,
): Promise<ReviewDecision | undefined> {
  await metadata.load();
  const { plan } = plans.getState();
  const planVersion = getLatestVersion(plan);
  if (!plan || !planVersion || signal.aborted) return undefined;
  const { ui, mode } = session.ctx;
  const version = planVersion.number;

  // Pi's dialog timeout is indistinguishable from a rejection, so a separate timer closes the dialog and approves.
  const expired = new AbortController();
  const seconds = getTimerSeconds();
  const countdown = seconds === undefined ? undefined : new Countdown({ seconds, onExpiry: () => expired.abort() });
  const title = formatApprovalTitle(plan, planVersion, seconds);
  const answer = showConfirm(ui, title, formatApprovalMessage(plan, planVersion, metadata.getState()), {
    signal: AbortSignal.any([signal, expired.signal]),
    onActivity: () => countdown?.restart(),
  });
  onShown?.();
  const isConfirmed = await answer.finally(() => countdown?.stop());
  if (isConfirmed || expired.signal.aborted)
    return { type: "approved", by: isConfirmed ? "person" : "timer", fresh: false, version };

  const shouldAskReason = mode === "rpc" && !signal.aborted;
  const reason = shouldAskReason ? await showInput(ui, "What should change?", { signal }) : undefined;
  return { type: "rejected", how: reason ? "revise" : "declined", reason, version };
}
