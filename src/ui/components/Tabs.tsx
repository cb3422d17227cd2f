import { visibleWidth } from "@earendil-works/pi-tui";
import { Box } from "ink";
import type { ReactElement } from "react";
import { truncateEnd } from "../../terminal-text.ts";
import { useTerminalSize } from "./render-context.tsx";
import { Styled } from "./Styled.tsx";

interface TabsProps {
  readonly tabs: readonly string[];
  readonly selected: number;
}

const MIN_TAB_WIDTH = 8;
/** Brackets identify the selected tab when color is disabled. */
const BRACKETS_WIDTH = 2;

/** Renders one row of `tabs`. If they do not fit, truncates the names and shows only the tabs around `selected`. */
export function Tabs({ tabs, selected }: TabsProps): ReactElement {
  const maxWidth = useTerminalSize().columns - 1;
  const visibleCount = Math.max(1, Math.min(tabs.length, Math.floor(maxWidth / MIN_TAB_WIDTH)));
  const first = Math.max(0, Math.min(selected - Math.floor(visibleCount / 2), tabs.length - visibleCount));
  const visibleTabs = tabs.slice(first, first + visibleCount).map((name, offset) => ({ name, index: first + offset }));
  const allFit = visibleTabs.reduce((width, { name }) => width + visibleWidth(name) + BRACKETS_WIDTH, 0) <= maxWidth;
  const truncateName = (name: string): string =>
    allFit ? name : truncateEnd(name, Math.floor(maxWidth / visibleCount) - BRACKETS_WIDTH);
  return (
    <Box height={1} flexShrink={0} paddingLeft={1}>
      {visibleTabs.map(({ name, index }) => (
        <Styled key={index} color={index === selected ? "accent" : "muted"} bold={index === selected}>
          {index === selected ? `[${truncateName(name)}]` : ` ${truncateName(name)} `}
        </Styled>
      ))}
    </Box>
  );
}
