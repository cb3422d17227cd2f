import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { cpSync } from "node:fs";
import path from "node:path";
import { setTimeout } from "node:timers/promises";
import { buildExtension } from "../scripts/bundle/extension.ts";
import { piCli } from "../scripts/paths.ts";
import type { Directory } from "../test/support/directory.ts";
import { serveModel, type ToolCall } from "../test/support/model-server.ts";
import { createWorkspace, type Workspace } from "../test/support/workspace.ts";
import { type Scene, TASK } from "./scenes.ts";
import { selectNextScene } from "./select-scene.ts";

const WORD_DELAY_MS = 45;
const TOOL_CALL_DELAY_MS = 700;

const hasTerminal = process.stdin.isTTY && process.stdout.isTTY;

/** Streams a scene at reading speed. */
async function* streamScene([line, ...calls]: Scene): AsyncIterable<string | ToolCall> {
  for (const word of line.split(/(?= )/)) yield await setTimeout(WORD_DELAY_MS, word);
  if (calls.length > 0) await setTimeout(TOOL_CALL_DELAY_MS);
  yield* calls;
}

function copySample(project: Directory): void {
  cpSync(path.join(import.meta.dirname, "sample"), project.path, { recursive: true });
  // In a repository pi-plan records every changed file. The demo also works if git is not installed.
  spawnSync("git", ["init", "--quiet", "--initial-branch=main"], { cwd: project.path });
}

/** In offline mode, Pi warns at startup if fd or rg is missing. The demo uses neither. */
function stubSearchTools(agent: Directory): void {
  for (const program of ["fd", "rg"]) {
    if (spawnSync(program, ["--version"]).error) agent.write(`bin/${program}`, "#!/bin/sh\nexit 127\n");
  }
}

async function runPi({ root, project, env }: Workspace): Promise<number> {
  const extension = await buildExtension(root.resolve("pi-plan"));
  const isolated = ["--no-session", "--no-skills", "--no-context-files", "--no-extensions", "-e", extension];
  const mode = hasTerminal ? ["-e", path.join(import.meta.dirname, "guide.ts")] : ["-p", TASK];
  const pi = spawn(process.execPath, [...process.execArgv, piCli, ...isolated, ...mode], {
    cwd: project.path,
    env: { ...process.env, ...env, PI_PLAN_NONINTERACTIVE: hasTerminal ? "0" : "1" },
    stdio: [hasTerminal ? "inherit" : "ignore", "inherit", "inherit"],
  });
  // Forwards signals instead of exiting, so that the workspace is removed after Pi exits.
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) process.on(signal, () => pi.kill(signal));
  const [code] = await once(pi, "exit");
  return code ?? 1;
}

if (!hasTerminal) console.error("There is no terminal, so this run is plan-only. The model is scripted.\n");
const readProjectFile = (file: string): string => (workspace.project.has(file) ? workspace.project.read(file) : "");
const server = await serveModel((request) => {
  const scene = selectNextScene(request, readProjectFile);
  return hasTerminal ? streamScene(scene) : Promise.resolve(scene);
});
const workspace: Workspace = createWorkspace({ modelUrl: server.url, models: ["scripted-demo"] });
try {
  copySample(workspace.project);
  stubSearchTools(workspace.agent);
  process.exitCode = await runPi(workspace);
} finally {
  server.close();
  workspace.root.remove();
}
