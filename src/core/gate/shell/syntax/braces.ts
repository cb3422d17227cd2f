import { type AbstractString, ANY_STRING, DIGITS, OPERAND, widenAll } from "../abstract-string.ts";
import { reportUnknownSyntax, type ShellContext } from "./context.ts";
import type { Word } from "./parse.ts";

const WILDCARDS = /[*?[(]/g;
/** Brace expansion runs first, so it can construct code, as in `{$,}{a@P}`. The range `{Z..a}` includes a backtick. */
const MAY_ASSEMBLE_CODE = /[$`\\~]|[^./,]\.\.[^/]/;

/** Returns an abstract string that covers every alternative of `braces`. */
export function expandBraces(shell: ShellContext, braces: string): AbstractString {
  shell.requireBash(braces);
  const inner = braces.slice(1, -1);
  if (/^\d+\.\.\d+(\.\.\d+)?$/.test(inner)) return DIGITS;
  if (/^([a-z]\.\.[a-z]|[A-Z]\.\.[A-Z])$/.test(inner)) return OPERAND;
  if (MAY_ASSEMBLE_CODE.test(inner)) return reportUnknownSyntax(shell, braces);
  if (/["'{}\]]/.test(inner) || !inner.includes(",")) return ANY_STRING;
  return widenAll(inner.split(",").map((choice) => choice.replace(WILDCARDS, ANY_STRING)));
}

/** Detects brace expansions that bash performs but the parser misses, as in `{a},-o}`. */
export function hasUnparsedBraces({ text, parts }: Word): boolean {
  const opens = parts ? parts.some((part) => part.type === "Literal" && part.text.includes("{")) : text.includes("{");
  return opens && /,|\.\./.test(text.slice(text.indexOf("{"), text.lastIndexOf("}") + 1));
}
