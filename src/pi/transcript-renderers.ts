import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { JOURNAL_ENTRY_TYPE } from "../core/state/entries.ts";
import type { EventType } from "../core/state/events.ts";
import type { PlanModeLoader } from "./loader.ts";
import type { PlanMode } from "./plan-mode.ts";
import { createComponentWhenReady, type EventRenderer } from "./runtime/transcript.ts";

/** The event types that are shown in the transcript, with their renderers. */
const ENTRY_RENDERERS = new Map<EventType, (mode: PlanMode) => EventRenderer>([
  ["entered", ({ planning }) => planning.renderEnteredEvent],
  ["submitted", ({ review }) => review.renderVersionEntry],
  ["adopted", ({ persistence }) => persistence.renderAdoptionEntry],
  ["mutated", ({ verification }) => verification.renderMutationEntry],
  ["committed", ({ commit }) => commit.renderCommitEntry],
  ["closed", ({ progress }) => progress.renderBuildSummaryEntry],
  ["summaryShown", ({ progress }) => progress.renderBuildSummaryEntry],
]);

export function registerTranscriptRenderers(pi: ExtensionAPI, loader: PlanModeLoader): void {
  pi.registerEntryRenderer(JOURNAL_ENTRY_TYPE, ({ data }, { expanded }, theme) => {
    const event = Object(data);
    const getRenderer = ENTRY_RENDERERS.get(event.type);
    return (
      getRenderer &&
      createComponentWhenReady(
        () => loader.loaded,
        (mode) => getRenderer(mode)(event, expanded, theme),
      )
    );
  });
  loader.blockedCalls.registerRenderer(pi);
}
