import { Box } from "ink";
import type { ReactElement } from "react";
import { createLabel, type Label } from "../../core/report/labels.ts";
import { formatSingleLine } from "../../core/text.ts";
import { Hints } from "../components/Hints.tsx";
import { Note } from "../components/Note.tsx";
import { Rule } from "../components/Rule.tsx";
import { TextInput } from "../components/text-input/TextInput.tsx";
import { getReviewHints } from "./keys.ts";
import { MetadataPanel } from "./panels/MetadataPanel.tsx";
import type { ReviewState } from "./state.ts";

const TIMER_PAUSED_LABEL = createLabel("timer paused", "muted");
const TIMER_OFF_LABEL = createLabel("timer disabled", "warning");
const NARROW_COLUMNS = 60;

export function Footer({ state }: { readonly state: ReviewState }): ReactElement {
  const { mode, message, secondsLeft, content, metadata } = state;
  const showsMetadata = mode.kind !== "page";
  const summaries = showsMetadata ? metadata.summaries : [];
  const ruleLabels = message?.fitsInRule ? [{ ...message, text: formatSingleLine(message.text) }] : summaries;
  return (
    <>
      {mode.kind === "textInput" ? (
        <>
          <Rule
            left={[createLabel(mode.caption, "accent")]}
            right={secondsLeft === undefined || content.requiresManualApproval ? [] : [TIMER_PAUSED_LABEL]}
          />
          <Box minHeight={metadata.rows.length} flexDirection="column" flexShrink={0}>
            <TextInput draft={mode.draft} />
          </Box>
        </>
      ) : (
        <>
          <Rule left={ruleLabels} right={getStatusLabels(state)} />
          {showsMetadata && <MetadataPanel {...metadata} />}
          {!message?.fitsInRule && <Note note={message} />}
        </>
      )}
      <Hints hints={getReviewHints(state)} />
    </>
  );
}

function getStatusLabels({ secondsLeft, unseenPercent, content, metadata, mode, message, size }: ReviewState): Label[] {
  const viewAllHint = createLabel(size.columns < NARROW_COLUMNS ? "v all" : "v show all", "accent");
  const countdown = secondsLeft === undefined ? [] : [createLabel(`approves in ${secondsLeft}s`, "warning")];
  return [
    ...(content.requiresManualApproval ? [TIMER_OFF_LABEL] : countdown),
    ...(metadata.isTruncated && mode.kind !== "page" && !message?.fitsInRule ? [viewAllHint] : []),
    unseenPercent > 0 ? createLabel(`${unseenPercent}% not seen yet`, "muted") : createLabel("all seen", "success"),
  ];
}
