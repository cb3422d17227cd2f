import { Box, Transform } from "ink";
import type { ReactElement } from "react";
import type { Label } from "../../core/report/labels.ts";
import { bold } from "../base/theme.ts";
import { useTheme } from "../components/render-context.tsx";
import { CHANGE_COLORS } from "./layout-cache.ts";
import type { Viewport } from "./viewport.ts";

/** Width of the cursor marker, the block marker, the change sign and a space. */
const MARGIN = 4;
const MAX_TEXT_WIDTH = 120;
const SIGNS = { added: "+", removed: "-" } as const;

/** Returns the text width of a pager that is `columns` wide, capped at `MAX_TEXT_WIDTH` for readability. */
export function getPagerTextWidth(columns: number): number {
  return Math.max(1, Math.min(MAX_TEXT_WIDTH, columns - MARGIN - 1));
}

interface PagerProps {
  readonly viewport: Viewport;
  readonly cursor?: boolean;
  /** One-character margin markers for the first row of a block, keyed by `DisplayBlock.index`. */
  readonly marks?: ReadonlyMap<number, Label>;
}

export function Pager({ viewport, cursor = false, marks }: PagerProps): ReactElement {
  const theme = useTheme();
  const lines = viewport.rows.map(({ text = "", change, blockIndex, row }, screenRow) => {
    const mark =
      row === viewport.getBlockStart(blockIndex).row &&
      marks?.get(viewport.layout.displayBlocks[blockIndex]?.index ?? -1);
    return [
      cursor && screenRow === viewport.cursor ? bold(theme.fg("accent", "❯")) : " ",
      mark ? theme.fg(mark.tone, mark.text) : " ",
      change ? theme.fg(CHANGE_COLORS[change], SIGNS[change]) : " ",
      ` ${text}`,
    ].join("");
  });
  return <RenderedLines lines={lines} height={viewport.height} />;
}

interface RenderedLinesProps {
  /** Must be escaped, styled and no wider than the parent box. */
  readonly lines: readonly string[];
  readonly height: number;
}

/** Renders preformatted `lines` through a transform, which avoids Ink measuring each character again. */
export function RenderedLines({ lines, height }: RenderedLinesProps): ReactElement {
  return (
    <Box flexDirection="column" height={height} flexShrink={0}>
      <Transform transform={(_placeholder, row) => lines[row] ?? ""}>{" \n".repeat(height).slice(0, -1)}</Transform>
    </Box>
  );
}
