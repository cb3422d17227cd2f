import { type AbstractString, DIGITS, isLiteral } from "../abstract-string.ts";
import type { ScriptEffect } from "./effect.ts";
import { Scanner } from "./scanner.ts";

/** Every write or subprocess in awk requires one of these tokens. In gawk, `@` loads code or makes an indirect call. */
const SIDE_EFFECT_SYNTAX = /system|[|>@]|\\\r?\n/;
const IGNORED = /([ \t]+\\\n|[ \t]+|#[^\n]*)*/y;
const TOKEN = /"(\\.|[^"\\\n])*"|[A-Za-z_]\w*|[\d.]+|\|\||>=|>>|\+\+|--|[\s\S]/y;
/** An unterminated string, gawk's `@`, or a character that some awk implementations ignore. */
const UNSUPPORTED_TOKEN = /^(["@\\]|[^\n -~])$/;
/** Simple bracket expressions are safe to skip: an awk that ends a regex at the slash in `[^/]` rejects the program. */
const PATTERN_PIECE = /\\.|\[\^?[\w .-]*\/[\w .-]*\]|[^/\\\n]/y;
const CLOSED_BRACKETS = /\[\^?\]?(\[:[a-z]+:\]|[^[\]])*\]/g;
const STANDARD_STREAM = /[ \t]*"\/dev\/(stderr|stdout|null)"[ \t]*(?=[;}\n])/y;
const KEYWORD = /^(print|printf|return|in|do|else|exit)$/;
/** After these tokens, awk implementations disagree on whether `/` is division or starts a regex. */
const AMBIGUOUS = /^(length|getline|case|\+\+|--|\$|pattern\/|condition\))$/;
const ENDS_VALUE = /^[\w."]|^[)\]]$/;

export function classifyAwk(text: AbstractString): ScriptEffect {
  const program = text.replaceAll(DIGITS, "0");
  if (!isLiteral(program) || program.includes("/inet")) return "unknown";
  return SIDE_EFFECT_SYNTAX.test(program) ? classifyTokens(new Scanner(program)) : "reads";
}

function classifyTokens(scanner: Scanner): ScriptEffect {
  const openers: string[] = [];
  let printDepth: number | undefined;
  let previous = "";

  for (scanner.consume(IGNORED); !scanner.isDone; scanner.consume(IGNORED)) {
    let token = scanner.consume(TOKEN) ?? "";
    const afterValue = ENDS_VALUE.test(previous) && !KEYWORD.test(previous);
    if (token === "|" || (/^\w/.test(token) && token.includes("system"))) return "runs";
    if (UNSUPPORTED_TOKEN.test(token)) return "unknown";

    if (token === "/") {
      if (AMBIGUOUS.test(previous) || (!afterValue && !skipPattern(scanner))) return "unknown";
      if (!afterValue) token = "pattern/";
      // gawk can parse `/=` as the start of a regex.
      else if (scanner.consume(/=/y)) return "unknown";
    } else if (token === "(") {
      openers.push(previous);
    } else if (token === ")") {
      if (/^(if|while|for)$/.test(openers.pop() ?? "")) token = "condition)";
    } else if (token === "print" || token === "printf") {
      printDepth = openers.length;
    } else if (token === ";" || token === "}" || (token === "\n" && (afterValue || previous === "print"))) {
      if (openers.length <= (printDepth ?? 0)) printDepth = undefined;
    } else if ((token === ">" || token === ">>") && openers.length <= (printDepth ?? -1)) {
      if (scanner.consume(STANDARD_STREAM) === undefined) return "writes";
    }
    previous = token;
  }
  return "reads";
}

/** Skips a regex literal. Returns false if a bracket is unclosed, because some awks then continue past the slash. */
function skipPattern(scanner: Scanner): boolean {
  let pattern = "";
  for (let piece = scanner.consume(PATTERN_PIECE); piece; piece = scanner.consume(PATTERN_PIECE)) pattern += piece;
  return scanner.next() === "/" && !pattern.replace(/\\./g, "x").replace(CLOSED_BRACKETS, "").includes("[");
}
