// Helpers that query the shell syntax tree of a check.
import {
  type AndOr,
  type Command,
  type CompoundList,
  type ParsedScript,
  type PipelineNode,
  parseScript,
  ShellParseError,
  type Statement,
} from "../../gate/shell/syntax/parse.ts";

export type CommandNode = PipelineNode | AndOr;

/** No-op and output-only commands, whose exit status does not verify anything. */
const NON_FAILING_COMMANDS = new Set([":", "true", "echo", "printf", "cat", "head", "tail"]);
const JUMP_COMMANDS = new Set(["exit", "return", "break", "continue"]);

export function tryParseScript(source: string): ParsedScript | ShellParseError {
  try {
    return parseScript(source);
  } catch (error) {
    if (error instanceof ShellParseError) return error;
    throw error;
  }
}

export function getCommandName(node: CommandNode | undefined): string | undefined {
  return node?.type === "Command" ? node.name?.value : undefined;
}

export function getCommandArguments({ args }: Command): string[] {
  return args.map((argument) => (argument.type === "Word" ? argument.value : argument.text));
}

/** Returns the statement lists directly nested in the compound command `node`, excluding its conditions. */
export function getBodyLists(node: CommandNode): CompoundList[] {
  switch (node.type) {
    case "Subshell":
    case "BraceGroup":
    case "For":
    case "ArithmeticFor":
    case "While":
      return [node.body];
    case "If":
      return [node.then, ...node.elif.map(({ then }) => then), ...(node.else ? [node.else] : [])];
    case "Case":
      return node.items.map(({ body }) => body);
    case "Redirected":
      return getBodyLists(node.command);
    case "Function":
      return node.body.type === "CompoundList" ? [node.body] : getBodyLists(node.body);
    default:
      return [];
  }
}

export function getConditionLists(node: CommandNode): CompoundList[] {
  if (node.type === "Redirected") return getConditionLists(node.command);
  if (node.type === "If") return [node, ...node.elif].map(({ clause }) => clause);
  return node.type === "While" ? [node.clause] : [];
}

/** Returns `node` and all its descendants, excluding those in substitutions. */
export function flattenNodes(node: CommandNode): CommandNode[] {
  const lists = [...getConditionLists(node), ...getBodyLists(node)];
  const parts: readonly CommandNode[] =
    node.type === "AndOr" || node.type === "Pipeline"
      ? node.commands
      : lists.flatMap(({ commands }) => commands.map(({ command }) => command));
  return [node, ...parts.flatMap(flattenNodes)];
}

/** Returns whether the exit status of `node` can indicate a failure. */
export function canFail(node: CommandNode): boolean {
  if (node.type === "AndOr" || node.type === "Pipeline") return node.commands.some(canFail);
  if (node.type !== "Command") {
    const bodies = getBodyLists(node);
    return bodies.length === 0 || bodies.some(({ commands }) => commands.some(({ command }) => canFail(command)));
  }
  const name = getCommandName(node);
  if (name === "exit" || name === "return") return getCommandArguments(node)[0] !== "0";
  return name !== undefined && !NON_FAILING_COMMANDS.has(name);
}

/** Returns whether the last command of `node` is `exit`, `return`, `break` or `continue`. */
export function endsWithJump(node: CommandNode | undefined): boolean {
  if (node?.type === "BraceGroup") return endsWithJump(node.body.commands.at(-1)?.command);
  return JUMP_COMMANDS.has(getCommandName(node) ?? "");
}

/** Returns whether the first command or condition of `statement` reads `$?` or `PIPESTATUS`. */
export function readsExitStatus(statement: Statement | undefined, source: string): boolean {
  if (!statement) return false;
  const { command } = statement;
  const first = command.type === "AndOr" ? command.commands[0] : (getConditionLists(command)[0] ?? command);
  return first !== undefined && /\$\{?(?:\?|PIPESTATUS)/.test(source.slice(first.pos, first.end));
}
