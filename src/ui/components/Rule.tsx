import { visibleWidth } from "@earendil-works/pi-tui";
import { Box } from "ink";
import type { ReactElement } from "react";
import { joinLabels, type Label } from "../../core/report/labels.ts";
import { truncateEnd } from "../../terminal-text.ts";
import { takeFittingItems } from "../base/text-layout.ts";
import { Labels } from "./Labels.tsx";
import { useTerminalSize } from "./render-context.tsx";
import { FittedText } from "./Styled.tsx";

interface RuleProps {
  /** Truncated or omitted to leave space for `right`. */
  readonly left?: readonly Label[];
  readonly right?: readonly Label[];
}

/** Width of one dash and two spaces around a group of labels. */
const INSET = 3;
const measureWidth = (labels: readonly Label[]): number =>
  labels.length > 0 ? visibleWidth(joinLabels(labels)) + INSET : 0;

export function Rule({ left = [], right = [] }: RuleProps): ReactElement {
  const { columns } = useTerminalSize();
  const end = takeFittingItems(right, columns, measureWidth);
  const maxWidth = columns - measureWidth(end) - 1;
  const start = takeFittingItems(maxWidth > INSET ? left : [], maxWidth, measureWidth).map((label) => ({
    ...label,
    text: truncateEnd(label.text, maxWidth - INSET),
  }));
  return (
    <Box height={1} flexShrink={0} columnGap={1}>
      {start.length > 0 && (
        <>
          <Dashes length={1} />
          <Labels labels={start} />
        </>
      )}
      <Dashes length={columns - measureWidth(start) - measureWidth(end)} />
      {end.length > 0 && (
        <>
          <Labels labels={end} />
          <Dashes length={1} />
        </>
      )}
    </Box>
  );
}

function Dashes({ length }: { readonly length: number }): ReactElement {
  return <FittedText color="borderMuted">{"─".repeat(Math.max(0, length))}</FittedText>;
}
