import { Box } from "ink";
import type { ReactElement } from "react";
import { useStore } from "zustand";
import { createLabel, type Label } from "../core/report/labels.ts";
import type { ReadonlyStore } from "../core/state/store.ts";
import { formatCount } from "../core/text.ts";
import { Frame } from "./components/Frame.tsx";
import { Rule } from "./components/Rule.tsx";
import { Title } from "./components/Title.tsx";
import { PageBody } from "./pager/PageBody.tsx";
import { Pager } from "./pager/Pager.tsx";
import { getScrollLabels } from "./pager/scroll-labels.ts";
import { Footer } from "./review/Footer.tsx";
import { Outline } from "./review/Outline.tsx";
import { findCursorOutlineIndex } from "./review/outline-entries.ts";
import { ConversationPanel } from "./review/panels/ConversationPanel.tsx";
import type { ReviewState } from "./review/state.ts";

export function ApprovalOverlay({ store }: { readonly store: ReadonlyStore<ReviewState> }): ReactElement {
  const state = useStore(store);
  const { document, isAmendment } = state.content;
  return (
    <Frame renderContext={state}>
      <Title title={isAmendment ? `Amendment: ${document.title}` : document.title} labels={getTitleLabels(state)} />
      {state.mode.kind === "page" ? <PageBody {...state.mode} /> : <PlanPage state={state} />}
      <Footer state={state} />
    </Frame>
  );
}

function PlanPage({ state }: { readonly state: ReviewState }): ReactElement {
  const { content, conversation, viewport, showChanges, outlineWidth } = state;
  const { changeCount, revision, outline, stepMarks } = content.analysis;
  const currentIndex = findCursorOutlineIndex(outline, viewport);
  const base = `${content.isAmendment ? "the approved " : ""}v${revision?.since}`;
  const changes = `${changeCount > 0 ? formatCount(changeCount, "change") : "No change"} since ${base}`;
  return (
    <>
      <ConversationPanel {...conversation} />
      <Rule left={showChanges ? [createLabel(changes, "muted")] : []} />
      <Box flexShrink={0}>
        {outlineWidth > 0 && <Outline {...{ content, currentIndex }} width={outlineWidth} height={viewport.height} />}
        <Pager viewport={viewport} marks={stepMarks} cursor />
      </Box>
    </>
  );
}

function getTitleLabels({ content, viewport }: ReviewState): Label[] {
  const { version, document, comments, author, analysis } = content;
  const steps = document.steps.length > 0 ? formatCount(document.steps.length, "step") : "no steps";
  const sentCount = comments.filter((comment) => comment.sent).length;
  const pendingCount = comments.length - sentCount;
  return [
    { text: `v${version}`, tone: "accent" },
    ...getScrollLabels(viewport),
    createLabel(analysis.doneStepCount > 0 ? `${steps}, ${analysis.doneStepCount} done` : steps, "muted"),
    ...(pendingCount > 0 ? [createLabel(`${formatCount(pendingCount, "comment")} to send`, "warning")] : []),
    ...(sentCount > 0 ? [createLabel(`${formatCount(sentCount, "comment")} sent`, "muted")] : []),
    ...(author ? [createLabel(author, "muted")] : []),
  ];
}
