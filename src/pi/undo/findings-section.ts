import { getFindingsReview } from "../../core/report/review-items.ts";
import type { FindingsSection } from "../../core/screens/diff.ts";
import { findPlanById, hasBuild, type Plan } from "../../core/state/state.ts";
import { readGitUserName } from "../../snapshots/commit/user-name.ts";
import type { UndoDependencies } from "./dependencies.ts";

const LABELS = { finding: "Findings", untested: "Untested changes", manual: "Manual checks" };

/** Returns `undefined` if `plan` has no finding, untested change or manual check. */
export function createFindingsSection(
  { session, plans, dispatcher }: UndoDependencies,
  plan: Plan,
): FindingsSection | undefined {
  if (!hasBuild(plan)) return undefined;
  const [first] = getFindingsReview(plan).items;
  return (
    first && {
      label: LABELS[first.kind],
      getReview() {
        const current = findPlanById(plans.getState(), plan.id);
        return getFindingsReview(hasBuild(current) ? current : plan);
      },
      setAccepted: (id, isAccepted) =>
        dispatcher.dispatch({
          type: "accepted",
          planId: plan.id,
          ids: [id],
          isAccepted,
          by: readGitUserName(session.ctx.cwd),
        }) === "applied",
    }
  );
}
