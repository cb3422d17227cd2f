import { visibleWidth } from "@earendil-works/pi-tui";
import { Box } from "ink";
import type { ReactElement } from "react";
import type { Label } from "../../core/report/labels.ts";
import { Labels } from "./Labels.tsx";
import { useTerminalSize } from "./render-context.tsx";
import { Styled } from "./Styled.tsx";

interface TitleProps {
  readonly title: string;
  readonly labels?: readonly Label[];
}

/** Renders `title` and as many `labels` as fit. A long title gets at least a third of the row. */
export function Title({ title, labels = [] }: TitleProps): ReactElement {
  const { columns } = useTerminalSize();
  const maxWidth = columns - 4 - Math.min(visibleWidth(title), Math.floor(columns / 3));
  return (
    <Box height={1} flexShrink={0} paddingX={1} columnGap={2} justifyContent="space-between">
      <Styled color="accent" bold>
        {title}
      </Styled>
      <Box flexShrink={0}>
        <Labels labels={labels} width={maxWidth} />
      </Box>
    </Box>
  );
}
