// The two shells that run a check on the project itself.
import { createLocalBashOperations, type ExtensionToolContext } from "@earendil-works/pi-coding-agent";
import { quote } from "shell-quote";
import { createPowerShellScript } from "../../core/document/checks/powershell-script.ts";
import { createStrictScript } from "../../core/document/checks/strict-script.ts";
import type { CheckResult } from "../../core/state/evidence.ts";
import { getErrorMessage, joinNonEmpty } from "../../core/text.ts";
import { expandHome } from "../../fs/canonical-paths.ts";
import { createExecutableResolver } from "../../fs/executables.ts";
import { getContentText } from "../runtime/conversation/messages.ts";
import type { PiSession } from "../runtime/session.ts";
import { getShellTool, type ShellTool } from "../runtime/shell-tool.ts";
import type { VerificationDependencies } from "./dependencies.ts";

export interface ShellResult {
  /** Both an abort and a timeout yield `failed`. The caller distinguishes them by its signal and the elapsed time. */
  readonly outcome: Extract<CheckResult["outcome"], "passed" | "failed" | "refused">;
  readonly exitCode?: number;
  readonly output: string;
}

export type CheckShell = (script: string, timeout: number, onOutput: (output: string) => void) => Promise<ShellResult>;

const MAX_OUTPUT_BYTES = 64 * 1024;
/** The settings of Pi's `powershell` tool. The default execution policy refuses `npm.ps1`. */
const POWERSHELL_PREFIX =
  "$env:PSExecutionPolicyPreference = 'Bypass'; try { [Console]::OutputEncoding = [Text.Encoding]::UTF8 } catch {}\n";

/** Returns the script for `check` in the active shell tool's language. The script runs in `directory`, if given. */
export function createCheckScript({ pi }: PiSession, check: string, directory: string | undefined): string {
  if (getShellTool(pi) === "powershell") return createPowerShellScript(check, directory);
  return createStrictScript(directory ? `${quote(["cd", directory])}\n${check}` : check);
}

/** Uses Pi's shell tool, so that a check has the same shell and the same permission extensions as the model's calls. */
export function createModelShell(ctx: ExtensionToolContext, tool: ShellTool): CheckShell {
  return async (command, timeout, onOutput) => {
    const { result, isError, durationMs } = await ctx.executeTool(
      tool,
      { command, timeout },
      { onUpdate: ({ content }) => onOutput(getContentText(content)) },
    );
    const output = getContentText(result.content);
    const exitCode: unknown = Object(result.structuredContent).exit_code;
    if (typeof exitCode === "number" && exitCode !== 0) return { outcome: "failed", exitCode, output };
    if (!isError) return { outcome: "passed", output };
    // Only a call that ran has a duration.
    return { outcome: durationMs === undefined && exitCode === undefined ? "refused" : "failed", output };
  };
}

/** Starts the active tool's shell directly, like a `!` command, which permission extensions do not evaluate. */
export function createUserShell({ session, recorder }: VerificationDependencies, signal: AbortSignal): CheckShell {
  return async (script, timeout, onOutput) => {
    let output = Buffer.alloc(0);
    const onData = (data: Buffer): void => {
      output = Buffer.concat([output, data]).subarray(-MAX_OUTPUT_BYTES);
      onOutput(output.toString());
    };
    try {
      const { shellPath, command } = getShellInvocation(session, script);
      const shell = createLocalBashOperations({ shellPath });
      const { exitCode } = await recorder.recordCheck(script, () =>
        shell.exec(command, session.ctx.cwd, { timeout, signal, onData }),
      );
      if (exitCode === 0) return { outcome: "passed", output: output.toString() };
      return { outcome: "failed", exitCode: exitCode ?? undefined, output: output.toString() };
    } catch (error) {
      return { outcome: "failed", output: `${output}\n${getErrorMessage(error)}` };
    }
  };
}

function getShellInvocation(session: PiSession, script: string): { shellPath: string; command: string } {
  const resolver = createExecutableResolver(session.ctx.cwd);
  // Pi's own PowerShell lookup starts `where` by a bare name in the project. PowerShell accepts `-c` like bash.
  if (getShellTool(session.pi) === "powershell")
    return { shellPath: resolver.find("pwsh") ?? resolver.resolve("powershell"), command: POWERSHELL_PREFIX + script };
  const { shellPath } = session.pi.getSettings();
  return {
    shellPath: resolver.resolveShell(shellPath && expandHome(shellPath)),
    command: addCommandPrefix(session, script),
  };
}

/** Pi's `bash` tool puts the setting `shellCommandPrefix` before each command. */
export function addCommandPrefix({ pi }: PiSession, script: string): string {
  return joinNonEmpty("\n", [pi.getSettings().shellCommandPrefix, script]);
}
