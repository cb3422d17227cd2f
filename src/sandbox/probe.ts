import { execFile } from "node:child_process";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { quote } from "shell-quote";
import { buildCommandLine, type SandboxSetup } from "./command-line.ts";

type ProbeOutput = { output: string; failure: string };

const TIMEOUT_MS = 10_000;

/** Detects a shell such as fish, whose different quoting rules would alter this string and permit command injection. */
const CANARY = String.raw`a\\b 'c' "d" $e !f`;

/**
 * Runs test commands, because an installed sandbox may lack permission to create namespaces. Rejects with the cause
 * unless a read, a scratch write and a here-document succeed, and a write outside the scratch directory fails.
 */
export async function probeSandbox(setup: SandboxSetup, cwd: string): Promise<void> {
  const canary = join(setup.directories.root, "canary");
  const scratchFile = join(setup.directories.scratch, "probe");
  const command = [
    `IFS= read -r line < ${quote([canary])}`,
    `test "$line" = ${quote([CANARY])}`,
    `! (echo changed >> ${quote([canary])}) 2> /dev/null`,
    `echo > ${quote([scratchFile])}`,
    // Some shells store a here-document in a temporary file outside TMPDIR.
    "read -r word <<END && echo $word\nsandboxed\nEND",
  ].join(" && ");

  writeFileSync(canary, `${CANARY}\n`);
  for (const network of [false, true]) {
    const { output, failure } = await runProbeCommand(setup, buildCommandLine(setup, command, network), cwd);
    if (readFileSync(canary, "utf8") !== `${CANARY}\n`) throw new Error("the probe wrote to a read-only file");
    if (!output.endsWith("sandboxed\n")) throw new Error(failure);
    rmSync(scratchFile);
  }
}

function runProbeCommand({ shell, env }: SandboxSetup, line: string, cwd: string): Promise<ProbeOutput> {
  return new Promise((resolve) => {
    const options = { cwd, env, timeout: TIMEOUT_MS, killSignal: "SIGKILL" } as const;
    execFile(shell, ["-c", line], options, (error, output, stderr) => {
      const lastErrorLine = stderr.trim().split("\n").at(-1) || "the probe command did not run";
      resolve({ output, failure: error?.killed ? "the probe timed out" : lastErrorLine });
    }).stdin?.end();
  });
}
