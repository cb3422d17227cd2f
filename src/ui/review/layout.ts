import { visibleWidth } from "@earendil-works/pi-tui";
import type { DisplayBlock } from "../../core/document/block-diff.ts";
import { FRAME_ROWS } from "../components/Frame.tsx";
import { getNoteHeight } from "../components/Note.tsx";
import { getTextInputHeight } from "../components/text-input/TextInput.tsx";
import { LayoutCache } from "../pager/layout-cache.ts";
import { getPagerTextWidth } from "../pager/Pager.tsx";
import { resizePage } from "../pager/page.ts";
import { Viewport } from "../pager/viewport.ts";
import { layOutConversation, layOutMetadataPanel } from "./panel-layout.ts";
import type { ReviewInputs, ReviewState } from "./state.ts";

const MIN_COLUMNS_FOR_OUTLINE = 120;
/** Columns of the footer rule that are reserved for the countdown and the unseen percentage. */
const RULE_RESERVED_COLUMNS = 42;

export function layOutReview(inputs: ReviewInputs, previous?: ReviewState): ReviewState {
  const { size, theme, content, mode, search, readProgress } = inputs;
  const hasOutline = size.columns >= MIN_COLUMNS_FOR_OUTLINE && content.analysis.outline.length > 1;
  const outlineWidth = hasOutline ? Math.min(44, Math.floor(size.columns / 4)) : 0;
  const message = getFooterMessage(inputs);
  const { conversation, metadata, displayBlocks } = layOutBody(inputs, previous);
  const bodyHeight = size.rows - FRAME_ROWS - getNoteHeight(message?.fitsInRule ? undefined : message, size);
  // An open text box replaces the metadata panel.
  const inputHeight = mode.kind === "textInput" ? getTextInputHeight(mode.draft, size) : 0;
  const footerHeight = Math.max(metadata.rows.length, inputHeight);
  const height = Math.max(1, bodyHeight - conversation.height - footerHeight);

  const options = {
    displayBlocks,
    theme,
    query: search?.query,
    comments: content.comments,
    questions: content.questions,
    width: getPagerTextWidth(size.columns - outlineWidth),
  };
  const previousViewport = inputs.viewport;
  const layout = previousViewport?.layout.withOptions(options) ?? new LayoutCache(options);
  // Metadata loads asynchronously. The metadata panel may hide the cursor, but must not scroll the plan.
  const keepsTop = previous?.content !== content && previousViewport?.layout.displayBlocks === displayBlocks;
  const viewport = keepsTop
    ? new Viewport(layout, height, previousViewport.top, previousViewport.cursor)
    : (previousViewport?.withLayout(layout, height) ??
      new Viewport(layout, height).scrollToRow({ blockIndex: conversation.preface.length, row: 0 }, 0));
  return {
    ...inputs,
    mode: mode.kind === "page" ? { ...mode, ...resizePage(mode, inputs, bodyHeight) } : mode,
    viewport,
    outlineWidth,
    conversation,
    metadata,
    message,
    unseenPercent: readProgress.getUnseenPercent(viewport),
  };
}

type BodyLayout = Pick<ReviewState, "conversation" | "metadata"> & { readonly displayBlocks: readonly DisplayBlock[] };

/** Reuses the layout of `previous` if possible, because a new `displayBlocks` array invalidates the layout cache. */
function layOutBody({ content, size, showChanges }: ReviewInputs, previous?: ReviewState): BodyLayout {
  const isSameVersion = previous?.content.analysis === content.analysis;
  if (isSameVersion && previous.size === size && previous.showChanges === showChanges) {
    const { conversation, viewport } = previous;
    const metadata =
      previous.content === content ? previous.metadata : layOutMetadataPanel(conversation, content.metadataNotes, size);
    return { conversation, metadata, displayBlocks: viewport.layout.displayBlocks };
  }
  const conversation = layOutConversation(content, showChanges, size);
  const plan = content.analysis.displayBlocks[showChanges ? "changes" : "plain"];
  return {
    conversation,
    metadata: layOutMetadataPanel(conversation, content.metadataNotes, size),
    displayBlocks: conversation.preface.length > 0 ? [...conversation.preface, ...plan] : plan,
  };
}

function getFooterMessage({ mode, note, warning, size }: ReviewInputs): ReviewState["message"] {
  const message = mode.kind === "textInput" ? undefined : (note ?? warning);
  return message && { ...message, fitsInRule: visibleWidth(message.text) + RULE_RESERVED_COLUMNS <= size.columns };
}
