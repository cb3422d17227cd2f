import type { ReactElement } from "react";
import { useStore } from "zustand";
import type { ReadonlyStore } from "../core/state/store.ts";
import { Frame } from "./components/Frame.tsx";
import { PlanDetail } from "./dashboard/PlanDetail.tsx";
import { PlanList } from "./dashboard/PlanList.tsx";
import { type DashboardState, getSelectedPlan } from "./dashboard/view.ts";

export function Dashboard({ store }: { readonly store: ReadonlyStore<DashboardState> }): ReactElement {
  const state = useStore(store);
  const { page, viewport, showChanges } = state;
  const plan = getSelectedPlan(state);
  return (
    <Frame renderContext={state}>
      {plan && page !== undefined ? (
        <PlanDetail plan={plan} page={page} viewport={viewport} showChanges={showChanges} />
      ) : (
        <PlanList state={state} />
      )}
    </Frame>
  );
}
