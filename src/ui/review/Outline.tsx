import { Box } from "ink";
import { memo, type ReactElement } from "react";
import { summarizeMarkdown } from "../../core/document/document.ts";
import { truncateEnd } from "../../terminal-text.ts";
import { padToWidth } from "../base/text-layout.ts";
import { List } from "../components/List.tsx";
import { FittedText } from "../components/Styled.tsx";
import type { ReviewContent } from "./content.ts";
import { findOutlineIndex, type OutlineEntry } from "./outline-entries.ts";

interface OutlineProps {
  readonly content: ReviewContent;
  readonly currentIndex: number;
  readonly width: number;
  readonly height: number;
}

/** Lists headings and steps with change and comment markers. Memoized, because most keys do not affect it. */
export const Outline = memo(function Outline({ content, currentIndex, width, height }: OutlineProps): ReactElement {
  const { outline } = content.analysis;
  const commented = new Set(content.comments.map(({ block }) => findOutlineIndex(outline, block)));
  return (
    <Box width={width} flexShrink={0}>
      <Box width={width - 1} flexDirection="column">
        <List items={outline} selected={currentIndex} height={height}>
          {(entry, isCurrent, index) => (
            <OutlineRow entry={entry} isCurrent={isCurrent} isCommented={commented.has(index)} width={width - 1} />
          )}
        </List>
      </Box>
      <FittedText color="borderMuted">{Array(height).fill("│").join("\n")}</FittedText>
    </Box>
  );
});

interface OutlineRowProps {
  readonly entry: OutlineEntry;
  readonly isCurrent: boolean;
  readonly isCommented: boolean;
  readonly width: number;
}

/** Width of a space, the change marker and the comment marker. */
const MARKERS_WIDTH = 3;

const OutlineRow = memo(function OutlineRow({ entry, isCurrent, isCommented, width }: OutlineRowProps): ReactElement {
  const { level, number, text, changed } = entry;
  const name = truncateEnd(
    `${isCurrent ? "›" : " "} ${"  ".repeat(level)}${number ? `${number}. ` : ""}${summarizeMarkdown(text, width)}`,
    width - MARKERS_WIDTH,
  );
  return (
    <FittedText color={isCurrent ? "accent" : "muted"} bold={isCurrent}>
      {changed || isCommented ? padToWidth(name, width - MARKERS_WIDTH + 1) : name}
      {changed && <FittedText color="toolDiffAdded">±</FittedText>}
      {isCommented && <FittedText color="warning">✎</FittedText>}
    </FittedText>
  );
});
