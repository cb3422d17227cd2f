// Rewrites a check for PowerShell, which continues after a failure, has no `export` and, in version 5.1, no `&&` or
// `||`. The command text is preserved, so permission extensions still receive every approved command.
import { type Assignment, type Command, type Pipeline, ShellParseError } from "../../gate/shell/syntax/parse.ts";
import { type CommandNode, getCommandName, readsExitStatus, tryParseScript } from "./syntax.ts";

const RESET_EXIT_CODE = "$global:LASTEXITCODE = 0";
/** Version 5.1 also clears `$?` when a successful program writes to a redirected stderr. */
const SAVE_STATUS =
  "$checkStatus = if ($LASTEXITCODE) { $LASTEXITCODE } " +
  "elseif ($? -or $Error[0].FullyQualifiedErrorId -like 'NativeCommandError*') { 0 } else { 1 }";
const EXIT_ON_FAILURE = "if ($checkStatus) { exit $checkStatus }";
const NULL_REDIRECT = /(?<=>\s*)\/dev\/null\b/g;

/** Returns the PowerShell script for `check`, which runs in `directory` if specified. */
export function createPowerShellScript(check: string, directory?: string): string {
  const script = tryParseScript(check);
  const statements =
    script instanceof ShellParseError
      ? [check]
      : script.commands.flatMap((statement, index) => {
          // A statement that reads `$?` must directly follow its command.
          if (readsExitStatus(script.commands[index + 1], check)) return check.slice(statement.pos, statement.end);
          if (statement.background) return `${check.slice(statement.command.pos, statement.command.end)} &`;
          return [translateNode(statement.command, check), EXIT_ON_FAILURE];
        });
  const setLocation = directory ? [`Set-Location -LiteralPath ${quoteLiteral(directory)} -ErrorAction Stop`] : [];
  return [...setLocation, ...statements].join("\n");
}

/** Returns statements that store the exit status of `node` in `$checkStatus`. */
function translateNode(node: CommandNode, source: string): string {
  if (node.type === "AndOr") {
    const conditions = node.operators.map((operator) => (operator === "&&" ? "-not $checkStatus" : "$checkStatus"));
    const parts = node.commands.map((part) => translateNode(part, source));
    return parts.map((part, index) => (index === 0 ? part : `if (${conditions[index - 1]}) {\n${part}\n}`)).join("\n");
  }
  if (node.type === "Pipeline") return translatePipeline(node, source);
  if (node.type === "Command") return translateCommand(node, node.end, source);
  return recordStatus(source.slice(node.pos, node.end));
}

function translatePipeline({ commands: [first], prefixes, pos, end }: Pipeline, source: string): string {
  const statements =
    first?.type === "Command"
      ? translateCommand(first, end, source)
      : recordStatus(source.slice(first?.pos ?? pos, end));
  const isNegated = prefixes.some(({ type }) => type === "Negation");
  // A command that is unavailable in PowerShell, such as `grep`, must fail even when negated.
  return isNegated ? `${statements}\n$checkStatus = [int](-not $LASTEXITCODE)` : statements;
}

/** Translates the source from `command` to `end`, which includes the rest of its pipeline. */
function translateCommand(command: Command, end: number, source: string): string {
  const assignments = [...command.prefix, ...(getCommandName(command) === "export" ? command.args : [])].filter(
    (item) => item.type === "Assignment",
  );
  if (!command.name || getCommandName(command) === "export") {
    // Set both the PowerShell variable `$NAME` and the environment variable that child processes inherit.
    const statements = assignments.map((each) => `$${each.name} = $env:${each.name} = ${translateValue(each)}`);
    return recordStatus(statements.join("\n") || source.slice(command.pos, end));
  }
  // Without the call operator, a quoted program name is a string, which PowerShell prints.
  const callOperator = /^["']/.test(command.name.text) ? "& " : "";
  return [
    ...assignments.map((each) => `$saved${each.name} = $env:${each.name}; $env:${each.name} = ${translateValue(each)}`),
    recordStatus(callOperator + source.slice(command.name.pos, end)),
    ...assignments.map(({ name }) => `$env:${name} = $saved${name}`),
  ].join("\n");
}

const recordStatus = (command: string): string =>
  [RESET_EXIT_CODE, command.replace(NULL_REDIRECT, () => "$null"), SAVE_STATUS].join("\n");

/** PowerShell expands `$NAME` and `$(…)` in double quotes too. */
function translateValue({ value, text }: Assignment): string {
  if (value.type !== "Word") return text;
  return /^[^']*\$/.test(value.text) ? `"${value.value}"` : quoteLiteral(value.value);
}

/** PowerShell also treats typographic quotes as delimiters. */
const quoteLiteral = (text: string): string => `'${text.replace(/['\u2018-\u201b]/g, "$&$&")}'`;
