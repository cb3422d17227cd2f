import type { ReactElement } from "react";
import { getOutcomeLabel, getPhaseLabel, getPlanTitle, type Label } from "../../core/report/labels.ts";
import { findBaseVersion } from "../../core/state/revision.ts";
import { isAmendment, type Plan } from "../../core/state/state.ts";
import { Hints } from "../components/Hints.tsx";
import { getHints, omitActions } from "../components/keys.ts";
import { Rule } from "../components/Rule.tsx";
import { Tabs } from "../components/Tabs.tsx";
import { Title } from "../components/Title.tsx";
import { Pager } from "../pager/Pager.tsx";
import { getScrollLabels } from "../pager/scroll-labels.ts";
import type { Viewport } from "../pager/viewport.ts";
import { DASHBOARD_KEYS } from "./keys.ts";

interface PlanDetailProps {
  readonly plan: Plan;
  /** 0 selects the history, and `n` selects version `n`. */
  readonly page: number;
  readonly viewport: Viewport;
  readonly showChanges: boolean;
}

export function PlanDetail({ plan, page, viewport, showChanges }: PlanDetailProps): ReactElement {
  const version = plan.versions[page - 1];
  const previous = version && findBaseVersion(plan, version);
  const scrollLabels = getScrollLabels(viewport);
  const caption: Label[] = version ? [getOutcomeLabel(plan, version)] : [];
  if (previous && showChanges) {
    const base = `${isAmendment(plan, version) ? "the approved " : ""}v${previous.number}`;
    caption.push({ text: `changes since ${base}`, tone: "muted" });
  }
  return (
    <>
      <Title title={getPlanTitle(plan)} labels={[getPhaseLabel(plan), ...scrollLabels]} />
      <Tabs tabs={["History", ...plan.versions.map(({ number }) => `v${number}`)]} selected={page} />
      <Rule left={caption} />
      <Pager viewport={viewport} />
      <Rule />
      <Hints hints={getHints(omitActions(DASHBOARD_KEYS, "open", !previous && "changes"))} />
    </>
  );
}
