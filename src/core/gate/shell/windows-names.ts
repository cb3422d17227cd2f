import { isLiteral, type ShellArgument } from "./abstract-string.ts";
import { BUILTIN_NAMES } from "./programs/builtins.ts";

const EXECUTABLE_NAME = /^(.*\/)?([^/]+)\.(?:exe|com|cmd|bat)$/i;
const BATCH_EXTENSION = /\.(?:cmd|bat)$/i;
const CMD_METACHARACTER = /[&|<>^%!"()\r\n]/;

/** Builtins and names of Windows programs. With a Windows extension, they do not resolve to the listed program. */
const DIFFERENT_PROGRAMS = new Set(["find", "sort", "timeout", "expand", ...BUILTIN_NAMES]);

/** Returns `git` for `git.exe` or `GIT.EXE`. A directory in `fileName` is kept. */
export function stripWindowsExtension(fileName: string): string {
  const [, directory = "", stem] = EXECUTABLE_NAME.exec(fileName) ?? [];
  const name = stem?.toLowerCase();
  return name === undefined || DIFFERENT_PROGRAMS.has(name) ? fileName : directory + name;
}

/** Windows runs a batch file through cmd.exe, which parses `args` again after bash has removed their quotes. */
export function hasUnsafeBatchArguments(fileName: string, args: readonly ShellArgument[]): boolean {
  return BATCH_EXTENSION.test(fileName) && args.some(({ text }) => !isLiteral(text) || CMD_METACHARACTER.test(text));
}
