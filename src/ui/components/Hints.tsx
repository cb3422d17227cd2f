import { visibleWidth } from "@earendil-works/pi-tui";
import { Box, Text } from "ink";
import { memo, type ReactElement } from "react";
import { takeFittingItems } from "../base/text-layout.ts";
import type { KeyHint } from "./keys.ts";
import { useTerminalSize } from "./render-context.tsx";
import { FittedText } from "./Styled.tsx";

const GAP = 2;

/** Renders as many of `hints` as fit, in order. The last hint (help or exit) is always rendered. */
export function Hints({ hints }: { readonly hints: readonly KeyHint[] }): ReactElement {
  const last = hints.slice(-1);
  const measureWidth = (subset: readonly KeyHint[]): number =>
    [...subset, ...last].reduce((width, hint) => width + GAP + visibleWidth(hint.join(" ")), -GAP);
  const visibleHints = [...takeFittingItems(hints.slice(0, -1), useTerminalSize().columns - 1, measureWidth), ...last];
  return (
    <Box height={1} flexShrink={0} paddingLeft={1} columnGap={GAP}>
      {visibleHints.map(([key, description]) => (
        <HintItem key={key} name={key} description={description} />
      ))}
    </Box>
  );
}

type HintItemProps = Readonly<Record<"name" | "description", string>>;

const HintItem = memo(function HintItem({ name, description }: HintItemProps): ReactElement {
  return (
    <Text wrap="truncate">
      <FittedText color="accent" bold>
        {name}
      </FittedText>{" "}
      <FittedText color="muted">{description}</FittedText>
    </Text>
  );
});
