import { Box, Text } from "ink";
import type { ReactElement } from "react";
import { escapeInvisibleCharacters } from "../../../core/text.ts";
import { type TerminalSize, wrapText } from "../../base/text-layout.ts";
import { inverse } from "../../base/theme.ts";
import { useTerminalSize } from "../render-context.tsx";
import { Styled } from "../Styled.tsx";
import type { TextBoxState } from "./text-box.ts";

/** The SGR sequence (inverse video) that starts the caret cell in a rendered frame. */
export const CARET = "\x1b[7m";
const MARGIN = 3;
const graphemes = new Intl.Segmenter();

/** Returns the wrapped lines around `caret`, limited to a third of `rows`. */
function getVisibleLines({ text, caret }: TextBoxState, size: TerminalSize): { lines: string[]; isScrolled: boolean } {
  const height = Math.max(1, Math.floor(size.rows / 3));
  const next = graphemes.segment(text).containing(caret)?.segment ?? "";
  const caretGrapheme = next === "\n" ? "" : next;
  // Use a non-breaking space, because wrapping would drop a regular space at the caret.
  const caretCell = inverse(escapeInvisibleCharacters(caretGrapheme || " ").replace(" ", "\u00a0"));
  const before = text
    .slice(0, caret)
    .split("\n")
    .slice(-height - 1);
  const after = text.slice(caret + caretGrapheme.length).split("\n", height);
  const styled = [before, after].map((part) => escapeInvisibleCharacters(part.join("\n"))).join(caretCell);
  const lines = wrapText(styled, size.columns - MARGIN - 1);
  const first = Math.max(0, lines.findIndex((line) => line.includes(CARET)) - height + 1);
  return { lines: lines.slice(first, first + height), isScrolled: first > 0 };
}

export function getTextInputHeight(draft: TextBoxState, size: TerminalSize): number {
  return getVisibleLines(draft, size).lines.length;
}

export function TextInput({ draft }: { readonly draft: TextBoxState }): ReactElement {
  const { lines, isScrolled } = getVisibleLines(draft, useTerminalSize());
  return (
    <Box height={lines.length} flexShrink={0}>
      <Box width={MARGIN} flexShrink={0} paddingLeft={1}>
        <Styled color="accent">{isScrolled ? "↑" : "›"}</Styled>
      </Box>
      <Text wrap="truncate">{lines.join("\n")}</Text>
    </Box>
  );
}
