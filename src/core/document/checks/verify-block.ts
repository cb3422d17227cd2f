// Splits the script in a verify block into checks that run independently with the same semantics.
import { type Command, type HereDoc, ShellParseError, type Statement } from "../../gate/shell/syntax/parse.ts";
import { findMaskedFailure, findUncheckedJobs } from "./masked-failures.ts";
import {
  type CommandNode,
  endsWithJump,
  flattenNodes,
  getBodyLists,
  getCommandArguments,
  getCommandName,
  readsExitStatus,
  tryParseScript,
} from "./syntax.ts";

/** An error that invalidates a verify block. `problem` is the predicate of a sentence whose subject is `command`. */
export interface CheckError {
  readonly command: string;
  readonly problem: string;
}

export interface ParsedChecks {
  /** Self-contained scripts, each consisting of the preceding setup commands and one logical line. */
  readonly checks: readonly string[];
  readonly errors: readonly CheckError[];
}

/** The statements up to an unescaped newline, including their here-documents. */
interface LogicalLine {
  readonly statements: readonly Statement[];
  readonly text: string;
}

interface SetupCommand {
  readonly text: string;
  /** True for a directory change that is part of a check, as in `cd api && npm test`. */
  readonly isInlineDirectoryChange?: boolean;
}

const DIRECTORY_COMMANDS = new Set(["cd", "pushd", "popd"]);
const SETUP_COMMANDS = new Set([
  ...DIRECTORY_COMMANDS,
  ..."export unset declare readonly source . set shopt umask ulimit trap".split(" "),
]);
/** Matches expansions that yield a different value on each run, so their command cannot be repeated as setup. */
const NONDETERMINISTIC_VALUE = /(?:\$\(|`)\s*(?:mktemp|date|uuidgen)\b|\$\{?RANDOM\b|\$\$/;

export function parseVerifyBlocks(blocks: readonly string[]): ParsedChecks {
  const results = blocks.map(parseVerifyBlock);
  return { checks: results.flatMap(({ checks }) => checks), errors: results.flatMap(({ errors }) => errors) };
}

function parseVerifyBlock(source: string): ParsedChecks {
  const script = tryParseScript(source);
  if (script instanceof ShellParseError)
    return { checks: [], errors: [{ command: source.trim(), problem: script.message }] };
  const lines = splitLogicalLines(script.commands, source);
  const uncheckedJobs = findUncheckedJobs(script.commands);
  const errors = lines.flatMap(({ statements, text }) => {
    if (statements.some((statement) => uncheckedJobs.includes(statement)))
      return { command: text, problem: "runs in the background, so its exit status is never checked" };
    const hasUnclosedHereDocument = statements.flatMap(findHereDocuments).some(({ closing }) => !closing);
    const problem = hasUnclosedHereDocument
      ? "opens a here-document that is never closed"
      : findMaskedFailure(statements, source);
    return problem ? { command: text, problem } : [];
  });
  return { checks: errors.length > 0 ? [] : splitIntoChecks(lines, source), errors };
}

function splitLogicalLines(statements: readonly Statement[], source: string): LogicalLine[] {
  const groups: Statement[][] = [];
  for (const statement of statements) {
    const group = groups.at(-1);
    const gap = source.slice(group?.at(-1)?.end, statement.pos);
    const continuesLine = /^(?:[ \t;]|\\\n)*$/.test(gap) || readsExitStatus(statement, source);
    if (group && continuesLine) group.push(statement);
    else groups.push([statement]);
  }
  return groups.map((group) => {
    const ends = [...group, ...group.flatMap(findHereDocuments).map(({ closing, body }) => closing ?? body)];
    return { statements: group, text: source.slice(group[0]?.pos, Math.max(...ends.map(({ end }) => end))) };
  });
}

function findHereDocuments({ command }: Statement): HereDoc[] {
  return flattenNodes(command)
    .flatMap((node) => (node.type === "Command" || node.type === "Redirected" ? node.redirects : []))
    .filter((redirect) => redirect.type === "HereDoc");
}

function splitIntoChecks(lines: readonly LogicalLine[], source: string): string[] {
  const checks: string[] = [];
  let setupCommands: SetupCommand[] = [];
  for (const [index, { statements, text }] of lines.entries()) {
    const chain = statements.flatMap(({ command, background }) => (background ? [] : getSuccessChain(command)));
    // In `cd api && …` followed by `cd web && …`, both paths are intended to be relative to the same directory.
    if (isIndependentDirectoryChange(chain[0]))
      setupCommands = setupCommands.filter(({ isInlineDirectoryChange }) => !isInlineDirectoryChange);
    const startsJob = statements.some(startsBackgroundJob);
    if (!startsJob && statements.every(({ command }) => isSetupOnly(command))) {
      setupCommands.push({ text });
      continue;
    }
    const precedingSetup = setupCommands.map((setup) => setup.text);
    const inlineSetup = chain.filter(isSetupOnly).map((node) => ({
      text: source.slice(node.pos, node.end),
      isInlineDirectoryChange: DIRECTORY_COMMANDS.has(getCommandName(node) ?? ""),
    }));
    setupCommands.push(...inlineSetup);
    // Commands that share a background job or a temporary directory must run in one shell.
    if (startsJob || setupCommands.some((setup) => NONDETERMINISTIC_VALUE.test(setup.text)))
      return [...checks, joinCommands([...precedingSetup, ...lines.slice(index).map((line) => line.text)])];
    checks.push(joinCommands([...precedingSetup, text]));
  }
  return checks;
}

function startsBackgroundJob({ command, background }: Statement): boolean {
  const bodies = flattenNodes(command).flatMap(getBodyLists);
  return background || bodies.some(({ commands }) => commands.some((statement) => statement.background));
}

/** Returns the commands of `node` that are assumed to have run in the current shell if `node` succeeds. */
function getSuccessChain(node: CommandNode): readonly CommandNode[] {
  if (node.type !== "AndOr") return [node];
  const fallback = node.operators.indexOf("||");
  return fallback < 0 ? node.commands : node.commands.slice(0, fallback + 1);
}

function isIndependentDirectoryChange(node: CommandNode | undefined): boolean {
  if (node?.type !== "Command" || getCommandName(node) !== "cd") return false;
  return !/^(?:\.\.|-$)/.test(getCommandArguments(node)[0] ?? "");
}

function isSetupOnly(node: CommandNode): boolean {
  if (node.type === "AndOr")
    return node.commands.every((part, index) => isSetupOnly(part) || (index > 0 && endsWithJump(part)));
  return node.type === "Function" || (node.type === "Command" && isSetupCommand(node));
}

function isSetupCommand({ name, redirects }: Command): boolean {
  return name ? SETUP_COMMANDS.has(name.value) : redirects.length === 0;
}

/** Joins `commands` with `;` if possible, because many views display only the first line of a check. */
function joinCommands(commands: readonly string[]): string {
  return commands.join(commands.slice(0, -1).some((command) => /\n|&$/.test(command)) ? "\n" : "; ");
}
