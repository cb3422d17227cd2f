import type { Theme } from "@earendil-works/pi-coding-agent";
import { formatBuildAdoptedNotice, getBuildProgress } from "../../core/report/persisted-builds.ts";
import { parseBuildHistory } from "../../core/state/journal.ts";
import type { PlanWithBuild } from "../../core/state/state.ts";
import {
  createCachedLinesComponent,
  createEmptyComponent,
  type EventRenderer,
  wrapWithPrefix,
} from "../runtime/transcript.ts";

/** Renders the transcript entry of an `adopted` event, with the build's progress at that time. */
export const renderAdoptionEntry: EventRenderer = ({ history }, _expanded, theme) => {
  const { plan } = parseBuildHistory(Array.isArray(history) ? history : []);
  return plan ? createCachedLinesComponent((width) => renderAdoptionLines(plan, width, theme)) : createEmptyComponent();
};

export function renderAdoptionLines(plan: PlanWithBuild, width: number, theme: Pick<Theme, "fg">): string[] {
  const notice = formatBuildAdoptedNotice(getBuildProgress(plan));
  return wrapWithPrefix(theme.fg("accent", "◆ "), theme.fg("muted", notice), width, true);
}
