import { Text, Transform } from "ink";
import type { ReactElement, ReactNode } from "react";
import { bold as applyBold, type Color } from "../base/theme.ts";
import { useTheme } from "./render-context.tsx";

interface StyledProps {
  readonly color?: Color;
  readonly bold?: boolean;
  /** Untrusted text must first pass through `escapeInvisibleCharacters` or `formatSingleLine`. */
  readonly children: ReactNode;
}

/** Renders truncated text in a theme color. Pi's theme returns escape sequences, which Ink's `color` prop rejects. */
export function Styled(props: StyledProps): ReactElement {
  return (
    <Text wrap="truncate">
      <FittedText {...props} />
    </Text>
  );
}

/** Like `Styled`, without truncation. Styles are applied after Ink measures the text, which speeds up long lists. */
export function FittedText({ color, bold = false, children }: StyledProps): ReactElement {
  const theme = useTheme();
  const applyStyle = (text: string): string => {
    const colored = color ? theme.fg(color, text) : text;
    return bold ? applyBold(colored) : colored;
  };
  return <Transform transform={applyStyle}>{children}</Transform>;
}
