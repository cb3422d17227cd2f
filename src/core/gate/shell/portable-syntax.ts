// The classifier parses bash. This module matches the subset that zsh, fish, csh and PowerShell tokenize identically.
import type { Violation } from "../decision.ts";
import { BUILTIN_NAMES } from "./programs/builtins.ts";

/** At the start of a word, zsh expands `=`, PowerShell `@`, and all shells `~`. Bash expands `~` after `=` or `:`. */
const BARE = String.raw`[\p{L}\p{N}_./:+-](?:[\p{L}\p{M}\p{N}_./:+,=@-]|(?<![=:])~)*`;
/** Inside quotes, csh interprets `!` and newlines, and PowerShell treats typographic quotes as ASCII quotes. */
const NEVER_QUOTED = String.raw`!\p{Cc}\u2018-\u201e`;
/** Inside single quotes, fish treats a backslash before a quote or a backslash as an escape. */
const SINGLE_QUOTED = String.raw`'(?:[^'\\${NEVER_QUOTED}]|\\(?!['\\]))*'`;
const DOUBLE_QUOTED = String.raw`"[^"\\$\x60${NEVER_QUOTED}]*"`;
const QUOTED = `(?:${SINGLE_QUOTED}|${DOUBLE_QUOTED})`;
/** A closing quote must end the word, because shells differ on how they parse the text after it. */
const WORD = `(?:${BARE}${QUOTED}?|${QUOTED})`;
/** Excludes leading assignments: in zsh, `path=.` changes the program search path. */
const COMMAND = String.raw`([\w./+-]+)(?:[ \t]+${WORD})*[ \t]*`;
const PIPE = String.raw`\|[ \t]*(?=\S)`;
const STAGE = new RegExp(`${COMMAND}(?:${PIPE}|$)`, "guy");

const PORTABLE_BUILTINS = ["echo", "pwd", "true", "false", "sleep", "type"];
/** Builtins whose arguments the shell may evaluate as code, as zsh does for `printf %d`. */
const SHELL_BUILTINS = [...BUILTIN_NAMES, "time", "coproc"];

const HINT =
  "Use one command or pipeline with literal arguments. Pass a directory argument instead of using cd, and use find or rg instead of globs.";

/** Returns the first part of `command` that the non-bash `shell` may parse differently from bash, if any. */
export function findNonPortableSyntax(command: string, shell: string): Violation | undefined {
  const line = command.replace(/^[ \t\n]+/, "").replace(/(?<![ \t\n])[ \t\n]+$/, "");
  const stages = [...line.matchAll(STAGE)];
  const rest = line.slice(stages.reduce((length, [text]) => length + text.length, 0));
  const builtin = stages
    .map(([, program = ""]) => program)
    .find((program) => SHELL_BUILTINS.includes(program) && !PORTABLE_BUILTINS.includes(program));
  const part = rest || builtin;
  if (part === undefined) return undefined;
  return { part, reason: `may parse differently in ${shell} than in bash, and there is no sandbox`, hint: HINT };
}
