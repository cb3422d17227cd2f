import { Box, Text } from "ink";
import type { ReactElement } from "react";
import { Styled } from "../Styled.tsx";
import type { DefinitionListLayout } from "./layout.ts";

export function DefinitionList({ layout }: { readonly layout: DefinitionListLayout }): ReactElement {
  const { rows, labelWidth } = layout;
  return (
    <Box flexDirection="column" flexShrink={0} paddingLeft={1}>
      {rows.map(({ label, text, suffix }, row) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: rows have no stable ID
        <Box key={row} height={1}>
          <Box width={labelWidth} flexShrink={0}>
            {label && <Styled color={label.tone}>{label.text}</Styled>}
          </Box>
          <Text wrap="truncate">
            {text}
            <Styled color="dim">{suffix}</Styled>
          </Text>
        </Box>
      ))}
    </Box>
  );
}
