import { getLanguageFromPath } from "@earendil-works/pi-coding-agent";
import { type DiffTheme, PLAIN_DIFF_THEME } from "../../ui/diff/highlighter.ts";
import type { ScreenHost } from "../runtime/screens.ts";

const BACKGROUNDS = { added: "toolSuccessBg", removed: "toolErrorBg" } as const;

export function createDiffTheme({ theme }: Pick<ScreenHost, "theme">): DiffTheme {
  if (process.env.NO_COLOR) return PLAIN_DIFF_THEME;
  return { getLanguage: getLanguageFromPath, applyBackground: (change, text) => theme.bg(BACKGROUNDS[change], text) };
}
