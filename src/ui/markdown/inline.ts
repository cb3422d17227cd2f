import inkMarkdown from "ink-markdown";
import type { ReactElement } from "react";
import { bold, italic, strikethrough, type Theme } from "../base/theme.ts";
import { findInlineMarkup } from "./markup.ts";

const Markdown = inkMarkdown.default;

// Placeholder for masked characters. It cannot occur in block text, whose invisible characters are escaped.
const PLACEHOLDER = "\u2063";
/** Without masking, ink-markdown hides link targets, decodes entities, drops backslashes and splits blocks at LF. */
const MASKED_SYNTAX = /[[<&@\\\n*_~`]|(?<=www)\.|:(?=\/\/)/g;
/** Matches a code span (left unchanged), or a link whose text equals its target (reduced to the text). */
const CODE_OR_LINK = /`[^`]+`|(?<!!)\[((`|\*\*|)([^[\]\n]{1,500}?)\2)\]\(\3\)/g;
const HARD_WRAP = /(?<=[^\n]{60}[^\s\\])\n(?=\p{Ll})/gu;
const LINK_TARGET = /(?<=\])\([^()\n]{1,500}\)/g;
// Emphasis parsing takes quadratic time, so text with more delimiters is left unstyled.
const MAX_DELIMITERS = 300;

/** Styles inline `markdown`. Bold and code delimiters are removed; italic delimiters and link targets are kept. */
export function renderInlineMarkdown(markdown: string, theme: Theme): string {
  const text = markdown
    .replaceAll("\t", " ")
    .replace(HARD_WRAP, " ")
    .replace(CODE_OR_LINK, (match, linkText?: string) => linkText ?? match);
  const delimiterCount = text.match(/[*_`~]/g)?.length ?? 0;
  const styled = delimiterCount === 0 || delimiterCount > MAX_DELIMITERS ? text : renderWithInkMarkdown(text, theme);
  return styled.replace(LINK_TARGET, (target) => (target.includes("\x1b") ? target : theme.fg("mdLinkUrl", target)));
}

function renderWithInkMarkdown(text: string, theme: Theme): string {
  const literals: string[] = [];
  const { delimiterOffsets, italicOffsets } = findInlineMarkup(text);
  const masked = text.replace(MASKED_SYNTAX, (literal, index: number) => {
    if (delimiterOffsets.has(index)) return literal;
    literals.push(literal);
    if (italicOffsets.has(index))
      return italicOffsets.get(index) === "opens" ? literal + PLACEHOLDER : PLACEHOLDER + literal;
    return literal === "\n" ? ` ${PLACEHOLDER} ` : PLACEHOLDER;
  });
  // Call the component directly (it has no hooks), because the pager needs the text before React renders.
  const element = Markdown({
    // The "x " prefix forces a paragraph, even if the text starts with block syntax.
    children: `x ${masked}`,
    emoji: false,
    paragraph: (content: string) => content,
    strong: bold,
    em: italic,
    // Keep a tilde on each side, because some terminals do not support strikethrough.
    del: (content: string) => `~${strikethrough(content)}~`,
    codespan: (code: string) => theme.fg("mdCode", code),
  }) as ReactElement<{ children: string }>;

  const [first = "", ...parts] = element.props.children.slice(2).split(PLACEHOLDER);
  if (parts.length !== literals.length) return text;
  return parts.reduce((result, part, index) => result + literals[index] + part, first).replace(/ ?\n ?/g, "\n");
}
