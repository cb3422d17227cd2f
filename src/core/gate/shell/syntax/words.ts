import {
  type AbstractString,
  ANY_STRING,
  INHERITED,
  INTEGER,
  isLiteral,
  MAY_BE_EMPTY,
  mayBeEmpty,
  OPERAND,
  PIPE_PATH,
  type ShellArgument,
  SYSTEM_PATH,
  WORD,
  WORDS,
  widenAbstractString,
} from "../abstract-string.ts";
import { checkArithmetic } from "./arithmetic.ts";
import { expandBraces, hasUnparsedBraces } from "./braces.ts";
import { reportUnknownSyntax, type ShellContext } from "./context.ts";
import { expandElements, expandParameter, readVariable } from "./parameters.ts";
import type { Word, WordPart } from "./parse.ts";

/** Text that bash expands although the parser reports it as a literal. */
const MISSED_EXPANSION = /`|\$[\w({[@*]/;
/** Bash joins continuation lines before it parses a variable name; the parser joins them afterwards. */
const CONTINUED_NAME = /\$\w*\\\n/;
/** Brace expansion precedes parameter expansion, so `$a{b,c}` reads `$ab` and `$ac`. */
const EXTENDED_NAME = /\$\w+\{/;
const SPLITTING = new RegExp(`[\\s*?[\\](${ANY_STRING}${INHERITED}${WORDS}]`);
const FIELD_MAY_BE_OPTION = new RegExp(`(^|[\\s${WORDS}])[${MAY_BE_EMPTY}]*[-*?[(${ANY_STRING}${INHERITED}${INTEGER}]`);
/** Fast path for words that need no expansion. */
const PLAIN = /^[-\w./:=,+%@^]+$/;

/** Expands `word` as a command argument. Braces, wildcards and unquoted expansions may make it variadic. */
export function expandArgument(shell: ShellContext, word: Word): ShellArgument {
  if (PLAIN.test(word.text)) return { text: word.text, isVariadic: false, source: word.text };
  const argument = expandWord(shell, word);
  // Rules assume that literal text is exactly one argument, but `{-e,-e}` expands to two.
  return argument.isVariadic && isLiteral(argument.text)
    ? { ...argument, text: widenAbstractString(argument.text, WORD) }
    : argument;
}

function expandWord(shell: ShellContext, word: Word): ShellArgument {
  const { parts, text: source } = word;
  const elements = expandWholeArray(shell, parts);
  if (elements !== undefined) return { text: elements, isVariadic: true, source };
  if (parts?.some(isUnquotedValue) && EXTENDED_NAME.test(source)) reportUnknownSyntax(shell, source);

  let text = "";
  let multiplies = false;
  let splits = false;
  /** The concatenated unquoted expansions, any part of which may start a new field. */
  let unquoted = "";
  for (const part of getWordParts(shell, word)) {
    const pattern = expandPattern(shell, part);
    const value = pattern ?? expandPart(shell, part);
    multiplies ||= pattern !== undefined;
    if (isUnquotedValue(part) ? SPLITTING.test(value) : expandsToList(part)) {
      splits = true;
      unquoted += isUnquotedValue(part) ? value : ANY_STRING;
    }
    text += value;
  }
  text = expandTilde(source, text);
  if (hasUnparsedBraces(word)) {
    return {
      text: /[$`]/.test(source) ? reportUnknownSyntax(shell, source) : text.replace(/\{.*/s, ANY_STRING),
      isVariadic: true,
      source,
    };
  }
  if (splits) return { text: getSplitFieldValue(text, unquoted), isVariadic: true, source };
  return { text, isVariadic: multiplies || (mayBeEmpty(text) && parts?.every(isUnquotedValue) === true), source };
}

/** Expands `word` without word splitting or globbing, as in an assignment or a `[[ … ]]` test. */
export function expandString(shell: ShellContext, word: Word): AbstractString {
  if (PLAIN.test(word.text)) return word.text;
  return expandTilde(word.text, expandParts(shell, getWordParts(shell, word)));
}

export function expandParts(shell: ShellContext, parts: readonly WordPart[]): AbstractString {
  let text = "";
  for (const part of parts) text += expandPart(shell, part);
  return text;
}

function getWordParts(shell: ShellContext, word: Word): readonly WordPart[] {
  if (CONTINUED_NAME.test(word.text)) reportUnknownSyntax(shell, word.text);
  return word.parts ?? [{ type: "Literal", pos: word.pos, end: word.end, text: word.text, value: word.value }];
}

function expandPart(shell: ShellContext, part: WordPart): AbstractString {
  switch (part.type) {
    case "Literal":
      return hidesExpansion(part.text) ? reportUnknownSyntax(shell, part.text) : part.value;
    case "SingleQuoted":
      return part.value;
    case "AnsiCQuoted":
      shell.requireBash(part.text);
      return isLiteral(part.value) ? part.value : ANY_STRING;
    case "DoubleQuoted":
      return expandParts(shell, part.parts);
    case "Glob":
    case "BraceExpansion":
    case "ExtendedGlob":
      if (part.parts === undefined)
        return hidesExpansion(part.text) ? reportUnknownSyntax(shell, part.text) : getUnescapedText(part);
      return expandParts(shell, part.parts) === part.text.slice(1, -1) ? part.text : ANY_STRING;
    case "SimpleExpansion":
      return readVariable(shell, part.text.slice(1));
    case "ParameterExpansion":
      return expandParameter(shell, part, (word) => expandOperand(shell, word));
    case "CommandExpansion": {
      const printed = shell.checkSubstitution(part.script, part.text);
      // `${ …; }` runs in the current shell since bash 5.3, and is an error in earlier versions.
      return part.text.startsWith("${") ? reportUnknownSyntax(shell, part.text) : printed;
    }
    case "ProcessSubstitution":
      shell.checkSubstitution(part.script, part.text);
      return PIPE_PATH;
    case "ArithmeticExpansion":
      if (part.text.startsWith("$[")) shell.requireBash(part.text);
      checkArithmetic(shell, part.expression, (parts) => expandParts(shell, parts));
      return INTEGER;
    default:
      return reportUnknownSyntax(shell, part.text);
  }
}

/** Expands an operand of `${…}`, where shells differ on which characters single quotes escape. */
function expandOperand(shell: ShellContext, word: Word): AbstractString {
  const text = shell.withNesting(word.text, () => expandString(shell, word));
  const isAmbiguous = (part: WordPart): boolean =>
    part.type === "Literal" ? part.text.includes("'") : "value" in part && /[$`}"]/.test(part.value);
  return getWordParts(shell, word).some(isAmbiguous) ? reportUnknownSyntax(shell, word.text) : text;
}

const getUnescapedText = ({ text }: WordPart): AbstractString => (text.includes("\\") ? ANY_STRING : text);

function hidesExpansion(literal: string): boolean {
  if (!literal.includes("\\")) return MISSED_EXPANSION.test(literal);
  return MISSED_EXPANSION.test(literal.replace(/\\./gs, (pair) => (pair === "\\\n" ? "" : " ")));
}

/** Returns an abstract string that covers every result of a glob or brace `part`, or `undefined` for other parts. */
function expandPattern(shell: ShellContext, part: WordPart): AbstractString | undefined {
  if (part.type !== "BraceExpansion" && part.type !== "Glob" && part.type !== "ExtendedGlob") return undefined;
  expandPart(shell, part);
  return part.type === "BraceExpansion" ? expandBraces(shell, part.text) : ANY_STRING;
}

function expandTilde(source: string, text: AbstractString): AbstractString {
  if (!source.startsWith("~")) return text;
  return /^~(\/|$)/.test(source) ? SYSTEM_PATH + text.slice(1) : OPERAND;
}

/** Returns an abstract string that covers every field of `text` after word splitting. */
function getSplitFieldValue(text: AbstractString, unquoted: AbstractString): AbstractString {
  if (text === INHERITED) return INHERITED;
  if (unquoted.includes(ANY_STRING) || unquoted.includes(INHERITED)) return ANY_STRING;
  return FIELD_MAY_BE_OPTION.test(text) ? ANY_STRING : OPERAND;
}

function isUnquotedValue({ type }: WordPart): boolean {
  return ["SimpleExpansion", "ParameterExpansion", "CommandExpansion", "ArithmeticExpansion"].includes(type);
}

/** `"$@"` and `"${name[@]}"` expand to several words despite the quotes. */
function expandsToList(part: WordPart): boolean {
  if (part.type !== "DoubleQuoted") return false;
  return part.parts.some(
    ({ type, text }) =>
      text === "$@" || (type === "ParameterExpansion" && text.includes("@") && !text.startsWith("${#")),
  );
}

function expandWholeArray(shell: ShellContext, parts: readonly WordPart[] | undefined): AbstractString | undefined {
  const quoted = parts?.length === 1 && parts[0]?.type === "DoubleQuoted" ? parts[0].parts : [];
  return quoted.length === 1 && quoted[0]?.type === "ParameterExpansion" ? expandElements(shell, quoted[0]) : undefined;
}
