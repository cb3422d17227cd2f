import { type ParsedScript, parse } from "unbash";

export type * from "unbash";

export const TOO_DEEP_REASON = "is nested too deeply to classify";
const MAX_ESTIMATED_DEPTH = 32;

/** Thrown if a command has a syntax error or is nested too deeply. */
export class ShellParseError extends Error {
  readonly part: string;

  constructor(part: string, reason: string) {
    super(reason);
    this.part = part;
  }
}

/** Throws if `script` has a parse error. The parser does not throw: it stores errors on each nested script. */
export function requireValidScript(script: ParsedScript | undefined, source: string): ParsedScript {
  if (script === undefined) throw new ShellParseError(source, TOO_DEEP_REASON);
  const problem = script.errors?.[0]?.message;
  if (problem !== undefined) throw new ShellParseError(source, `does not parse as bash (${problem})`);
  return script;
}

/** Estimates the substitution depth of `source` before parsing, because parse time grows with that depth. */
function exceedsEstimatedDepth(source: string): boolean {
  let depth = 0;
  for (let index = 0; index < source.length && depth <= MAX_ESTIMATED_DEPTH; index++) {
    if (source[index] === "(" && "$<>".includes(source[index - 1] ?? " ")) depth++;
    else if (source[index] === ")" && depth > 0) depth--;
  }
  return depth > MAX_ESTIMATED_DEPTH;
}

export function parseScript(source: string): ParsedScript {
  if (exceedsEstimatedDepth(source)) throw new ShellParseError(source, TOO_DEEP_REASON);
  return requireValidScript(parse(source), source);
}
