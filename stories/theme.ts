import type { Color, Theme } from "../src/ui/base/theme.ts";

const PALETTE = {
  violet: "#b9a5f5",
  blue: "#7fb4e8",
  green: "#8ccf93",
  red: "#f0908c",
  yellow: "#e5c274",
  grey: "#9aa0aa",
  dim: "#757b85",
  dark: "#515761",
};
const { violet, blue, green, red, yellow, grey, dim, dark } = PALETTE;

const COLORS: Record<Color, string> = {
  accent: violet,
  success: green,
  warning: yellow,
  error: red,
  muted: grey,
  dim,
  borderMuted: dark,
  mdHeading: yellow,
  mdCode: blue,
  mdLinkUrl: grey,
  mdListBullet: violet,
  mdCodeBlockBorder: grey,
  mdQuoteBorder: grey,
  toolDiffAdded: green,
  toolDiffRemoved: red,
};

const parseHexColor = (hex: string): number[] =>
  [1, 3, 5].map((offset) => Number.parseInt(hex.slice(offset, offset + 2), 16));

const ATTRIBUTES: Record<string, string> = {
  1: "b",
  22: "/b",
  3: "i",
  23: "/i",
  4: "u",
  24: "/u",
  7: "inverse",
  27: "/inverse",
  39: "/",
};

/** Replaces the escape sequences in `frame` with readable tags, such as `‹green›done‹/›`. */
export function formatStylesAsTags(frame: string): string {
  const names = new Map(Object.entries(PALETTE).map(([name, hex]) => [`38;2;${parseHexColor(hex).join(";")}`, name]));
  return frame.replace(
    // biome-ignore lint/suspicious/noControlCharactersInRegex: styles are escape sequences
    /\x1b\[([\d;]*)m/g,
    (_style, code: string) => `‹${names.get(code) ?? ATTRIBUTES[code] ?? code}›`,
  );
}

/** Stub for Pi's dark theme, which requires a running Pi. */
export const theme: Theme = {
  fg: (color, text) => `\x1b[38;2;${parseHexColor(COLORS[color]).join(";")}m${text}\x1b[39m`,
  highlight: (code) => code.split("\n").map((line) => theme.fg("success", line)),
};
