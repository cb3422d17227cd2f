// Renders the comments, questions and answers that appear under a plan block.
import { parseBlocks } from "../../core/document/blocks.ts";
import type { AnchoredComment } from "../../core/document/comments.ts";
import { NO_ANSWER_TEXT, type Tone } from "../../core/report/labels.ts";
import type { ReviewerQuestion } from "../../core/state/state.ts";
import { escapeInvisibleCharacters } from "../../core/text.ts";
import { wrapWithMarker } from "../base/text-layout.ts";
import { italic, type Theme } from "../base/theme.ts";
import { BlockRenderer } from "../markdown/block-renderer.ts";

export type AnchoredQuestion = ReviewerQuestion & AnchoredComment;

interface AnnotationStyle {
  readonly indent: number;
  readonly width: number;
  readonly theme: Theme;
}

export function renderCommentLines({ text, sent }: AnchoredComment, style: AnnotationStyle): string[] {
  return renderReviewerText(sent ? "✎ sent:" : "✎", text, sent ? "muted" : "warning", style);
}

export function renderQuestionLines({ text, answer }: ReviewerQuestion, style: AnnotationStyle): string[] {
  const { theme } = style;
  const answerText = answer ? renderAnswer(answer, style) : theme.fg("muted", NO_ANSWER_TEXT);
  const questionLines = renderReviewerText("?", text, "accent", style);
  return [...questionLines, ...renderAnnotation(theme.fg("accent", "↳ "), answerText, style)];
}

function renderAnswer(markdown: string, { indent, width, theme }: AnnotationStyle): string {
  const renderer = new BlockRenderer(theme, Math.max(4, width - getMarkerIndent(indent) - "↳ ".length));
  return parseBlocks(markdown)
    .flatMap((block, index) => [
      ...(index > 0 && block.hasBlankLineBefore ? [""] : []),
      ...renderer.layOutBlock(block, renderer.styleBlock(block)),
    ])
    .join("\n");
}

const getMarkerIndent = (indent: number): number => Math.min(indent + 2, 8);

function renderReviewerText(marker: string, text: string, tone: Tone, style: AnnotationStyle): string[] {
  const { theme } = style;
  const styled = escapeText(text).replace(/.+/g, (line) => italic(theme.fg(tone, line)));
  return renderAnnotation(theme.fg(tone, `${marker} `), styled, style);
}

function renderAnnotation(marker: string, text: string, { indent, width }: AnnotationStyle): string[] {
  return wrapWithMarker(" ".repeat(getMarkerIndent(indent)) + marker, text, width);
}

function escapeText(text: string): string {
  return escapeInvisibleCharacters(text).replaceAll("\t", "    ");
}
