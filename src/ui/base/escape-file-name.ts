import { escapeInvisibleCharacters } from "../../core/text.ts";

/** Escapes `path` as one line. Line feeds, tabs and outer spaces become symbols, so distinct paths look distinct. */
export function escapeFileName(path: string): string {
  return escapeInvisibleCharacters(path.replaceAll("\n", "␊").replaceAll("\t", "␉")).replace(/^ | $/g, "␣");
}
