// Helpers for the end-to-end tests of checks, amendments and snapshots.
import { execFileSync } from "node:child_process";
import type { Directory } from "../support/directory.ts";
import { callTool, type E2eFixture } from "../support/e2e-fixture.ts";
import type { Rpc } from "../support/rpc.ts";
import type { Turn } from "../support/scripted-model.ts";
import { callPlanStep, callSubmitPlan, TASK } from "./model-script.ts";

export { createPlanText, withChecks } from "../core/state/support.ts";

export const callWriteFile = (path: string, content: string) => callTool("write", { path, content });
export const callStepDone = (number: number) => callPlanStep(number, "done");
export const callRevisePlan = (oldText: string, newText: string) =>
  callTool("submit_plan", { edits: [{ oldText, newText }] });
export const findLastResult = (rpc: Rpc, tool: string) => rpc.results.findLast((result) => result.tool === tool);

export function runGit(project: Directory, ...args: string[]): string {
  const identity = ["-c", "user.name=A", "-c", "user.email=a@example.com", "-c", "commit.gpgSign=false"];
  return execFileSync("git", [...identity, ...args], { cwd: project.path, encoding: "utf8", stdio: "pipe" });
}

export function commitAll(project: Directory): void {
  for (const args of [["init"], ["add", "."], ["commit", "-m", "Start"]]) runGit(project, ...args);
}

/** Returns the content of every file outside `.git`, by path. */
export const readProjectContents = (project: Directory) =>
  Object.fromEntries(
    project.listFiles().flatMap((file) => (file.startsWith(".git/") ? [] : [[file, project.read(file)]])),
  );

/** Approves `plan` over RPC. The model then replies with `turns`. */
export async function startBuild({ pi, model }: E2eFixture, plan: string, ...turns: Turn[]) {
  const rpc = await pi.rpc();
  model.script(callSubmitPlan(plan), ...turns);
  await rpc.prompt(`/plan ${TASK}`);
  const confirm = await rpc.waitForConfirm();
  confirm.answer(true);
  return { rpc, review: confirm.message };
}

/** Calls `startBuild` and waits until the run has settled. */
export async function runBuild(fixture: E2eFixture, plan: string, ...turns: Turn[]) {
  const { rpc } = await startBuild(fixture, plan, ...turns);
  await rpc.waitUntilSettled();
  return rpc;
}

/** Runs the slash command `command` and returns its last notice. */
export async function runCommand(rpc: Rpc, command: string): Promise<string | undefined> {
  const noticeCount = rpc.notices.length;
  await rpc.prompt(command);
  return rpc.notices.slice(noticeCount).at(-1);
}

/** Runs an undo or redo `command`, calls `beforeAnswer` while its dialog is open, and confirms. */
export async function confirmRestore(rpc: Rpc, command: string, beforeAnswer?: () => void) {
  await rpc.prompt(command);
  const { message: question, answer } = await rpc.waitForConfirm();
  const noticeCount = rpc.notices.length;
  beforeAnswer?.();
  answer(true);
  return { question, report: await rpc.waitUntil(`the outcome of ${command}`, () => rpc.notices[noticeCount]) };
}
