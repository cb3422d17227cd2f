import { Box, Text } from "ink";
import { memo, type ReactElement } from "react";
import { FittedText } from "../../components/Styled.tsx";
import type { MetadataLayout } from "./metadata.ts";

// biome-ignore-start lint/suspicious/noArrayIndexKey: rows and spans have no stable ID
export const MetadataPanel = memo(function MetadataPanel({ rows, nameWidth }: MetadataLayout): ReactElement {
  return (
    <Box flexDirection="column" flexShrink={0} paddingLeft={1}>
      {rows.map(({ name, spans }, row) => (
        <Text key={row} wrap="truncate">
          <FittedText color={name?.tone}>{(name?.text ?? "").padEnd(nameWidth)}</FittedText>
          {spans.map(({ text, color }, index) => (
            <FittedText key={index} color={color}>
              {text}
            </FittedText>
          ))}
        </Text>
      ))}
    </Box>
  );
});
// biome-ignore-end lint/suspicious/noArrayIndexKey: rows and spans have no stable ID
