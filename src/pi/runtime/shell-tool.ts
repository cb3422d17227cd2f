import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

export type ShellTool = "bash" | "powershell";

/** Returns the tool that runs the checks: `powershell` only where it replaces `bash`. */
export function getShellTool(pi: Pick<ExtensionAPI, "getActiveTools">): ShellTool {
  const activeTools = pi.getActiveTools();
  return activeTools.includes("powershell") && !activeTools.includes("bash") ? "powershell" : "bash";
}
