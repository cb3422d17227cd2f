import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import path from "node:path";
import type { TUI } from "@earendil-works/pi-tui";
import { quote } from "shell-quote";
import { getErrorMessage } from "../../core/text.ts";
import { createExecutableResolver } from "../../fs/executables.ts";

export type TerminalControl = Pick<TUI, "stop" | "start" | "requestRender">;

const COMMAND_NOT_FOUND = 127;
/** Editors that open a window and exit immediately unless they are given `--wait`. */
const GUI_EDITOR_PATTERN = /^(?:code|code-insiders|codium|cursor|windsurf|zed|subl|mate)(?:\.cmd|\.exe)?$/i;

/** Suspends `tui` and runs `editor` on `file`. Returns an error message on failure. */
export async function runEditor(
  editor: string,
  file: string,
  tui: TerminalControl,
  signal: AbortSignal,
): Promise<string | undefined> {
  tui.stop();
  try {
    // The shell resolves the editor's name, so it must use the resolver's PATH.
    const resolver = createExecutableResolver(process.cwd());
    const shell = process.platform === "win32" ? (process.env.ComSpec ?? resolver.resolve("cmd")) : true;
    const child = spawn(formatEditorCommand(editor, file), { shell, env: resolver.env, stdio: "inherit", signal });
    const [code, exitSignal] = await once(child, "close");
    if (code === COMMAND_NOT_FOUND)
      return `The editor ${editor} was not found. Check externalEditor, $VISUAL and $EDITOR.`;
    return code === 0 ? undefined : `The editor ${editor} failed with ${exitSignal ?? `exit status ${code}`}.`;
  } catch (error) {
    return signal.aborted
      ? "The review was closed."
      : `The editor ${editor} could not start (${getErrorMessage(error)}).`;
  } finally {
    tui.start();
    tui.requestRender(true);
  }
}

/** Returns the shell command that opens `file`. `editor` is a command line or an absolute path, spaces allowed. */
export function formatEditorCommand(editor: string, file: string, platform: string = process.platform): string {
  const isWindows = platform === "win32";
  const quoteArgument = (argument: string): string => (isWindows ? `"${argument}"` : quote([argument]));
  const isPath = path.isAbsolute(editor) && existsSync(editor);
  const [program = "", ...options] = isPath ? [editor] : editor.split(/\s+/);
  const hasWaitFlag = options.includes("-w") || options.includes("--wait");
  const needsWaitFlag = GUI_EDITOR_PATTERN.test(path.win32.basename(program)) && !hasWaitFlag;
  const command = `${isPath ? quoteArgument(editor) : editor}${needsWaitFlag ? " --wait" : ""} ${quoteArgument(file)}`;
  // With `exec`, the editor itself receives the abort signal, so it does not outlive Pi.
  const replacesShell = !isWindows && (isPath || !/[;&|(]|^\w+=/.test(editor));
  return replacesShell ? `exec ${command}` : command;
}
