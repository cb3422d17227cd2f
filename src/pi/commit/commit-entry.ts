// The transcript entry for new commits. Unlike a notification, it is not replaced by the next one.
import { Value } from "typebox/value";
import { EVENT_SCHEMAS } from "../../core/state/events.ts";
import { formatSingleLine } from "../../core/text.ts";
import {
  createCachedLinesComponent,
  createEmptyComponent,
  type EventRenderer,
  wrapWithPrefix,
} from "../runtime/transcript.ts";

export const renderCommitEntry: EventRenderer = (event, _expanded, theme) => {
  if (!Value.Check(EVENT_SCHEMAS.committed, event)) return createEmptyComponent();
  return createCachedLinesComponent((width) =>
    event.commits.flatMap(({ id, subject }) => {
      const prefix = `${theme.fg("success", "✓ Committed")} ${theme.fg("muted", formatSingleLine(id.slice(0, 7)))} `;
      return wrapWithPrefix(prefix, formatSingleLine(subject), width, true);
    }),
  );
};
