import type { ShellAccess } from "../gate/decision.ts";
import type { Grant } from "../permission.ts";
import type { Settings } from "../settings.ts";
import { joinNonEmpty } from "../text.ts";

/** The tools and commands that the gate allows during planning. */
export interface PlanningCapabilities extends Pick<Settings, "allowCommands" | "allowExactCommands"> {
  /** The setting `instructions`. */
  readonly instructions?: string;
  readonly shell: ShellAccess;
  /** The names of all active tools. The tool lists below are subsets of it. */
  readonly activeTools: readonly string[];
  /** Tools whose calls only read data or ask the user. */
  readonly readOnlyTools: readonly string[];
  /** Maps each tool that has some read-only calls to a description of those calls. */
  readonly partlyReadOnlyTools: Readonly<Record<string, string>>;
  /** Tools that match the `allowTools` setting. */
  readonly allowedTools: readonly string[];
  /** Tools that can write to the scratch directory. */
  readonly scratchTools: readonly string[];
  /** Permissions that the user granted for this plan. */
  readonly grants: readonly Grant[];
}

const READ_ONLY_COMMANDS = "known read-only commands and queries (rg, git log, gh pr view, curl GET, npx ctx7 docs)";

const POWERSHELL_CHECKS_HINT =
  "The verify block is parsed as sh, but its commands run in PowerShell: use plain program calls, cd, NAME=value and &&.";

export function formatCapabilities(capabilities: PlanningCapabilities): string {
  const { shell, activeTools, readOnlyTools, partlyReadOnlyTools, allowCommands, allowExactCommands, grants } =
    capabilities;
  const hasBash = activeTools.includes("bash");
  const grantedTools = grants.flatMap((grant) => ("tool" in grant ? grant.tool : []));
  const tools = [
    ...new Set([...capabilities.allowedTools, ...grantedTools.filter((tool) => activeTools.includes(tool))]),
  ];
  const grantedCommands = grants.flatMap((grant) => ("command" in grant ? grant.command : []));
  const commands = [...allowCommands.map((prefix) => `${prefix} …`), ...allowExactCommands, ...grantedCommands];
  return joinNonEmpty("\n- ", [
    "Available in plan mode:",
    readOnlyTools.length > 0 && `Tools that read, search or ask: ${readOnlyTools.join(", ")}.`,
    ...Object.entries(partlyReadOnlyTools).map(([name, description]) => `${name}, some calls only. ${description}`),
    hasBash && formatShellAccess(shell),
    hasBash && shell.kind === "sandbox" && formatScratchCopyHint(capabilities.scratchTools),
    !hasBash && activeTools.includes("powershell") && POWERSHELL_CHECKS_HINT,
    tools.length > 0 && `The user also allows these tools: ${tools.join(", ")}.`,
    hasBash && commands.length > 0 && `The user also allows these commands: \`${commands.join("`, `")}\`.`,
  ]);
}

function formatShellAccess(shell: ShellAccess): string {
  switch (shell.kind) {
    case "sandbox":
      return joinNonEmpty(" ", [
        `bash runs in a read-only sandbox (${shell.name}). It accepts ${READ_ONLY_COMMANDS}.`,
        "Scripts and tests run offline.",
        shell.name === "sandbox-exec" && "Tests that listen on a port fail here.",
        "Only $TMPDIR is writable; download to it in a separate call.",
      ]);
    case "classifier":
      if (shell.nonBashShell)
        return `There is no sandbox and the shell is ${shell.nonBashShell}, so bash accepts only known read-only programs (cat, ls, rg, find, sed -n, jq, git log and similar), with literal arguments, quotes and pipes. Anything else, such as cd, &&, a variable, an unquoted glob or a script, runs only if the user allows it, and redirects into files are blocked.`;
      return `There is no sandbox, so bash accepts only ${READ_ONLY_COMMANDS}. Scripts, tests and builds run only if the user allows them, and redirects into files are blocked.`;
    case "none":
      return "bash is blocked: the settings require a sandbox, and none is available. Use the read-only tools.";
  }
}

function formatScratchCopyHint(scratchTools: readonly string[]): string {
  return joinNonEmpty(" ", [
    'Test an assumption on a temporary copy: `git clone . "$TMPDIR/copy"`, then edit it in a later message.',
    scratchTools.length > 0 && `$TMPDIR/ paths work in read, ${scratchTools.join(" and ")} too.`,
  ]);
}
