import type { Viewport } from "../pager/viewport.ts";
import { layOutReview } from "./layout.ts";
import type { ReviewState } from "./state.ts";

/** Saves the scroll position when the user asks a question, because the review closes while the model answers. */
export class Bookmark {
  #savedState?: ReviewState;

  save(state: ReviewState): void {
    this.#savedState = state;
  }

  /** Returns `opened` at the saved position, or `undefined` if it shows another version. Clears the bookmark. */
  restore(opened: ReviewState): ReviewState | undefined {
    const saved = this.#savedState;
    this.#savedState = undefined;
    const { planId, version, questions } = opened.content;
    if (saved?.content.planId !== planId || saved.content.version !== version) return undefined;
    const restored = layOutReview({ ...opened, showChanges: saved.showChanges, viewport: saved.viewport });
    const viewport = scrollToAnswer(restored.viewport, questions.at(-1)?.block);
    return layOutReview({ ...restored, viewport }, restored);
  }
}

/** Scrolls minimally to show the last question and answer under the document block at index `block`. */
function scrollToAnswer(viewport: Viewport, block: number | undefined): Viewport {
  const { layout, height } = viewport;
  const blockIndex = layout.displayBlocks.findIndex(({ index }) => index === block);
  if (blockIndex < 0) return viewport;
  const rows = layout.getRows(blockIndex);
  const question = { blockIndex, row: rows.findLastIndex(({ isQuestionStart }) => isQuestionStart) };
  const isInView = viewport.rows.some((row) => row.blockIndex === blockIndex && row.row === rows.length - 1);
  return isInView ? viewport : viewport.scrollToRow(question, Math.max(0, height - (rows.length - question.row)));
}
