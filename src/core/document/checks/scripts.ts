import { ShellParseError } from "../../gate/shell/syntax/parse.ts";
import { flattenNodes, getCommandArguments, getCommandName, tryParseScript } from "./syntax.ts";

const INTERPRETER =
  /(?:^|\/)(?:(?:ba|da|z)?sh|source|\.|node|tsx|ts-node|bun|deno|python[\d.]*|ruby|perl|php|java|pwsh)$/;
const PACKAGE_MANAGER = /^(?:npm|pnpm|yarn|bun|run-s|run-p|npm-run-all)$/;

/** Returns the unresolved paths of the scripts that `check` runs directly or through `packageScripts`. */
export function findExecutedScripts(check: string, packageScripts: Readonly<Record<string, string>>): string[] {
  const paths: string[] = [];
  const sources = new Set([check]);
  // Set iteration includes elements added during the loop, so each package script is visited once.
  for (const source of sources) {
    for (const argv of parseSimpleCommands(source)) {
      const operands = argv.filter((argument) => !argument.startsWith("-") && argument !== "run");
      // An interpreter may follow a wrapper such as `timeout 5` or `uv run`.
      const isScript = (operand: string, index: number): boolean =>
        index === 0 ? operand.includes("/") : INTERPRETER.test(operands[index - 1] ?? "");
      paths.push(...operands.filter(isScript));
      if (!operands.some((argument) => PACKAGE_MANAGER.test(argument))) continue;
      const names = operands.flatMap((name) => [`pre${name}`, name, `post${name}`]);
      for (const [name, script] of Object.entries(packageScripts)) if (names.includes(name)) sources.add(script);
    }
  }
  return paths;
}

/** Returns the name and arguments of each simple command in `source`, or `[]` on a syntax error. */
export function parseSimpleCommands(source: string): string[][] {
  const script = tryParseScript(source);
  if (script instanceof ShellParseError) return [];
  return script.commands
    .flatMap(({ command }) => flattenNodes(command))
    .flatMap((node) => (node.type === "Command" ? [[getCommandName(node) ?? "", ...getCommandArguments(node)]] : []));
}
