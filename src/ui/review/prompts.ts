import { type Comment, formatBlockQuote } from "../../core/document/comments.ts";
import { summarizeMarkdown } from "../../core/document/document.ts";
import { formatCount } from "../../core/text.ts";
import type { TextPrompt } from "../components/text-input/text-prompts.ts";
import type { ReviewState } from "./state.ts";

export function createReasonPrompt({ content }: ReviewState, onSubmit: (reason: string) => void): TextPrompt {
  const count = content.comments.length;
  const caption = count > 0 ? `Add a reason to your ${formatCount(count, "comment")}?` : "What should change?";
  return { draftKey: "reason", caption, submitHint: "send", onSubmit };
}

/** Returns `undefined` if the cursor's block is not in this version. Calls `save` only if the text changed. */
export function createCommentPrompt(state: ReviewState, save: (comment: Comment) => void): TextPrompt | undefined {
  const { content, viewport } = state;
  const { blocks } = content.document;
  const { index, counterpart } = viewport.cursorBlock ?? {};
  const block = index ?? (counterpart ? blocks.indexOf(counterpart) : -1);
  const target = blocks[block];
  if (!target) return undefined;
  const existing = content.comments.find((comment) => comment.block === block);
  const quote = existing?.passage ?? formatBlockQuote(target);
  return {
    draftKey: `comment on ${quote}`,
    caption: `Comment on “${summarizeMarkdown(quote, 200)}”`,
    submitHint: existing ? "save (empty removes)" : "save",
    text: existing?.text,
    onSubmit(text) {
      if (text !== (existing?.text ?? "")) save({ line: existing?.line ?? target.line, passage: quote, text });
    },
  };
}

/** Creates the prompt for the cursor's block. A question about a removed block is anchored to the block above. */
export function createQuestionPrompt({ content, viewport }: ReviewState, ask: (question: Comment) => void): TextPrompt {
  const { blocks } = content.document;
  const { index, counterpart, block, change } = viewport.cursorBlock ?? {};
  const above = viewport.layout.displayBlocks.slice(0, viewport.cursorPosition.blockIndex + 1);
  const anchorBlock =
    (index === undefined && counterpart) || blocks[above.findLast((item) => item.index !== undefined)?.index ?? 0];
  const quotedBlock = change === "removed" && !counterpart ? block : anchorBlock;
  const quote = quotedBlock ? formatBlockQuote(quotedBlock) : "";
  return {
    draftKey: `question on ${quote}`,
    caption: `Ask about “${summarizeMarkdown(quote, 200)}”`,
    submitHint: "ask",
    onSubmit(text) {
      if (text) ask({ line: anchorBlock?.line ?? 1, passage: quote, text });
    },
  };
}
