import { type AbstractString, DIGITS, INTEGER, isLiteral } from "../abstract-string.ts";
import type { ScriptEffect } from "./effect.ts";
import { Scanner } from "./scanner.ts";

const SEPARATORS = /[\s;]*/y;
const BLANKS = /[ \t]*/y;
const LINE_NUMBER = new RegExp(`[+~]?[\\d${DIGITS}${INTEGER}]+(~\\d+)?|\\$`, "y");
const DELIMITER = /[/|#@,:;!%~_=+&]/y;
const BRACKETS_REST = /\^?\]?(\[:[a-z]+:\]|\[(?![:.=])|[^\][\n])*\]/y;
const COMMAND_END = /[ \t]*(?=[;\n}#]|$)/y;
/** BSD sed parses a label up to the end of the line, so it runs a subset of the commands parsed here. */
const LABEL = /[ \t]*[\w.-]*/y;
const LABEL_END = /[ \t}]*(?=[;\n]|$)/y;
const START_OF_TEXT = /[ \t]*\\\n/y;
const STANDARD_STREAM = /[ \t]*\/dev\/std(out|err)(?=\n|$)/y;
const REST_OF_LINE = /[^\n]*/y;

/** Classifies a GNU or BSD sed `script`. Numeric placeholders are accepted in addresses. */
export function classifySed(script: AbstractString): ScriptEffect {
  const scanner = new Scanner(script);
  for (scanner.consume(SEPARATORS); !scanner.isDone; scanner.consume(SEPARATORS)) {
    const effect = skipAddresses(scanner) ? classifyNextCommand(scanner) : "unknown";
    if (effect !== "reads") return effect;
  }
  return isLiteral(script.replaceAll(DIGITS, "").replaceAll(INTEGER, "")) ? "reads" : "unknown";
}

function classifyNextCommand(scanner: Scanner): ScriptEffect {
  const command = scanner.next();
  if (command === "{") return "reads";
  if (command === "s") return classifySubstitution(scanner);
  if (command === "w" || command === "W") return classifyWrite(scanner);
  if (command === "e") return "runs";
  if (/[aicrR#]/.test(command)) {
    if (/[aic]/.test(command)) scanner.consume(START_OF_TEXT);
    const text = scanner.consume(REST_OF_LINE) ?? "";
    // sed versions differ on when a trailing backslash continues the text.
    return isLiteral(text) && !text.endsWith("\\") ? "reads" : "unknown";
  }
  if (command === "y") {
    const delimiter = scanner.consume(DELIMITER);
    if (!delimiter || !skipPast(scanner, delimiter, "list") || !skipPast(scanner, delimiter, "list")) return "unknown";
  } else if (/[:btT]/.test(command)) {
    scanner.consume(LABEL);
    return scanner.consume(LABEL_END) === undefined ? "unknown" : "reads";
  } else if (/[qQl]/.test(command)) {
    scanner.consume(/[ \t]*\d*/y);
  } else if (!/[}=dDgGhHnNpPxzF]/.test(command)) {
    return "unknown";
  }
  return consumeCommandEnd(scanner);
}

function classifySubstitution(scanner: Scanner): ScriptEffect {
  const delimiter = scanner.consume(DELIMITER);
  if (!delimiter || !skipPast(scanner, delimiter, "pattern") || !skipPast(scanner, delimiter, "text")) return "unknown";
  scanner.consume(/[gpiImM\d \t]*/y);
  if (scanner.consume(/w/y)) return classifyWrite(scanner);
  return scanner.consume(/e/y) ? "runs" : consumeCommandEnd(scanner);
}

const classifyWrite = (scanner: Scanner): ScriptEffect => (scanner.consume(STANDARD_STREAM) ? "reads" : "writes");

const consumeCommandEnd = (scanner: Scanner): ScriptEffect =>
  scanner.consume(COMMAND_END) === undefined ? "unknown" : "reads";

function skipAddresses(scanner: Scanner): boolean {
  if (!skipAddress(scanner)) return false;
  if (scanner.consume(/,[ \t]*/y) && !skipAddress(scanner)) return false;
  scanner.consume(/[! \t]*/y);
  return true;
}

function skipAddress(scanner: Scanner): boolean {
  const delimiter = scanner.consume(/\\/y) ? (scanner.consume(DELIMITER) ?? "") : scanner.consume(/\//y);
  if (delimiter === undefined) scanner.consume(LINE_NUMBER);
  else if (delimiter === "" || !skipPast(scanner, delimiter, "pattern")) return false;
  else scanner.consume(/[IM]*/y);
  scanner.consume(BLANKS);
  return true;
}

/** Advances past `delimiter`, which brackets escape in a `pattern` and, in some sed versions, in the `list` of `y`. */
function skipPast(scanner: Scanner, delimiter: string, kind: "pattern" | "text" | "list"): boolean {
  while (!scanner.isDone) {
    const character = scanner.next();
    if (character === delimiter) return true;
    if (character === "\n" || character === INTEGER) return false;
    if (character === "\\" && !isLiteral(scanner.next())) return false;
    if (character === "[" && kind !== "text") {
      const set = kind === "pattern" ? scanner.consume(BRACKETS_REST) : undefined;
      if (set === undefined || !isLiteral(set)) return false;
    }
  }
  return false;
}
