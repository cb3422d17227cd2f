import { type Command, parseScript, type Word, type WordPart } from "./parse.ts";

/** A simple command with only literal words, for which a persistent grant can be saved. Excludes redirects. */
export interface ExactCommand {
  readonly text: string;
  /** Equal for commands with the same words, regardless of quoting and spacing. */
  readonly key: string;
}

export function toExactCommand({ name, prefix, suffix }: Command): ExactCommand | undefined {
  if (name === undefined) return undefined;
  const items = [...prefix, name, ...suffix].filter((item) => item.type === "Word" || item.type === "Assignment");
  const values = items.map((item) => {
    if (item.type === "Word") return getLiteralValue(item);
    const value = item.value.type === "Word" && !item.index && !item.append ? getLiteralValue(item.value) : undefined;
    return value && [item.name, ...value];
  });
  if (values.includes(undefined)) return undefined;
  return { text: items.map(({ text }) => text).join(" "), key: JSON.stringify(values) };
}

/** Returns `ExactCommand.key` if `text` is a single exact command, and otherwise `undefined`. */
export function getExactCommandKey(text: string): string | undefined {
  try {
    const [only, ...others] = parseScript(text).commands;
    return only?.command.type === "Command" && others.length === 0 ? toExactCommand(only.command)?.key : undefined;
  } catch {
    return undefined;
  }
}

/** Quoting determines whether `~` expands, so a word with a tilde is compared by its source text. */
function getLiteralValue({ text, value, parts = [] }: Word): string[] | undefined {
  return parts.every(isLiteralPart) ? [text.includes("~") ? text : value] : undefined;
}

function isLiteralPart(part: WordPart): boolean {
  if (part.type === "DoubleQuoted") return part.parts.every(isLiteralPart);
  return part.type === "Literal" || part.type === "SingleQuoted" || part.type === "AnsiCQuoted";
}
