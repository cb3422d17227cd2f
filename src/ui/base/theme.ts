import type { TextRange } from "../../core/document/block-diff.ts";
import type { Tone } from "../../core/report/labels.ts";

export type Color =
  | Tone
  | "dim"
  | "borderMuted"
  | "mdHeading"
  | "mdCode"
  | "mdLinkUrl"
  | "mdListBullet"
  | "mdCodeBlockBorder"
  | "mdQuoteBorder"
  | "toolDiffAdded"
  | "toolDiffRemoved";

export interface Theme {
  fg(color: Color, text: string): string;
  highlight(code: string, language: string | undefined): string[];
}

export const PLAIN_THEME: Theme = { fg: (_color, text) => text, highlight: (code) => code.split("\n") };

type TextStyle = (text: string) => string;

function createSgrStyle(on: number, off: number): TextStyle {
  return (text) => `\x1b[${on}m${text}\x1b[${off}m`;
}

export const bold = createSgrStyle(1, 22);
export const italic = createSgrStyle(3, 23);
export const underline = createSgrStyle(4, 24);
export const inverse = createSgrStyle(7, 27);
export const strikethrough = createSgrStyle(9, 29);

// biome-ignore lint/suspicious/noControlCharactersInRegex: styles are escape sequences
const SGR_SEQUENCE = /(\x1b\[[\d;]*m)/;
const DEFAULT_COLOR = "\x1b[39m";

export function stripStyles(text: string): string {
  return text.split(SGR_SEQUENCE).reduce((plain, part, index) => (index % 2 ? plain : plain + part));
}

/** Applies `color` to `text`, and reapplies it after each nested color reset. */
export function applyBaseColor(theme: Theme, color: Color, text: string): string {
  return text
    .split(DEFAULT_COLOR)
    .map((part) => theme.fg(color, part))
    .join("");
}

/** Applies `highlight` to `ranges` of `styled`. The ranges are sorted offsets that exclude escape sequences. */
export function highlightRanges(styled: string, ranges: readonly TextRange[], highlight: TextStyle): string {
  if (ranges.length === 0) return styled;
  let offset = 0;
  let color = "";
  const highlightPart = (part: string, index: number): string => {
    if (index % 2) {
      if (/\[3\d/.test(part)) color = part;
      return part;
    }
    let result = "";
    let consumed = 0;
    for (const [start, end] of ranges) {
      const [from, to] = [Math.max(start - offset, consumed), Math.min(end - offset, part.length)];
      if (from >= to) continue;
      result += part.slice(consumed, from) + part.slice(from, to).split("\n").map(highlight).join("\n") + color;
      consumed = to;
    }
    offset += part.length;
    return result + part.slice(consumed);
  };
  return styled.split(SGR_SEQUENCE).map(highlightPart).join("");
}
