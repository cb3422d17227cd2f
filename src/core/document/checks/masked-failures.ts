// Detects shell constructs that mask a failing command and that `createStrictScript` cannot correct.
import type { AndOr, Statement } from "../../gate/shell/syntax/parse.ts";
import {
  type CommandNode,
  canFail,
  endsWithJump,
  flattenNodes,
  getBodyLists,
  getCommandArguments,
  getCommandName,
} from "./syntax.ts";

const JOB_CONTROL_COMMANDS = new Set(["sleep", "kill", "trap", "disown", "export"]);

/** Describes how `statements` mask a failure, as a predicate whose subject is the command, or returns `undefined`. */
export function findMaskedFailure(statements: readonly Statement[], source: string): string | undefined {
  const last = statements.findLast(({ command }) => !isBareWait(command));
  const hasLaterStatusCheck = statements.length > 1 && last !== undefined && canFail(last.command);
  for (const node of statements.flatMap(({ command }) => flattenNodes(command))) {
    const fallback = node.type === "AndOr" ? findMaskingFallback(node, hasLaterStatusCheck) : undefined;
    if (fallback) return `hides a failure behind "|| ${source.slice(fallback.pos, fallback.end)}"`;
    if (node.type === "If" && !canFail(node) && !hasLaterStatusCheck) return "succeeds whichever branch it takes";
    if (disablesPipefail(node)) return "disables pipefail, which hides a failure inside a pipeline";
  }
  return undefined;
}

/**
 * Returns the unchecked background statements of a block: the end of `statements` or a bare `wait` occurs
 * before any foreground command that could detect their failure.
 */
export function findUncheckedJobs(statements: readonly Statement[]): Statement[] {
  return statements.filter(({ background }, index) => {
    const next = background && statements.slice(index + 1).find(canDetectFailure);
    return background && (!next || isBareWait(next.command));
  });
}

function canDetectFailure({ command, background }: Statement): boolean {
  return !background && canFail(command) && !JOB_CONTROL_COMMANDS.has(getCommandName(command) ?? "");
}

/** `wait` without arguments exits with 0 regardless of the exit status of the background jobs. */
function isBareWait(node: CommandNode): boolean {
  return node.type === "Command" && getCommandName(node) === "wait" && node.args.length === 0;
}

function findMaskingFallback({ commands, operators }: AndOr, hasLaterStatusCheck: boolean): CommandNode | undefined {
  return commands.find((command, index) => {
    if (operators[index - 1] !== "||" || canFail(command)) return false;
    // `grep -q TODO file && exit 1 || true` is valid: `exit 1` reports the failure before the fallback runs.
    const previous = commands[index - 1];
    if (previous && endsWithJump(previous) && canFail(previous)) return false;
    // `npm test || failed=1; …; exit $failed` is valid: it stores the failure and reports it later.
    return !(hasLaterStatusCheck && assignsVariable(command));
  });
}

function assignsVariable(node: CommandNode): boolean {
  if (node.type === "Command") return node.name === undefined;
  return getBodyLists(node).some(({ commands }) => commands.some(({ command }) => assignsVariable(command)));
}

function disablesPipefail(node: CommandNode): boolean {
  if (node.type !== "Command" || getCommandName(node) !== "set") return false;
  return /\+\w*o pipefail/.test(getCommandArguments(node).join(" "));
}
