// Measures the latency that change recording adds to tool calls, compared with Pi alone.
import { readdirSync, rmSync, statSync } from "node:fs";
import path from "node:path";
import { callTool, type ToolCall } from "../test/support/model-server.ts";
import { Rpc } from "../test/support/rpc.ts";
import { computeMedian, createRow, formatMilliseconds, type Row } from "./measure.ts";
import { commitFiles, getFilePath, runGit, writeFiles } from "./projects.ts";
import { type Bench, getProbePath, PI_PLAN_ARGS, withWorkspace } from "./real-pi.ts";

const ROUNDS = 15;
const PLAN = "# Change values\n\n## Steps\n\n1. Change them\n   Files: `packages/`\n";

/** Each call gets its own file. The write set of `command` is unknown, so it needs a second snapshot. */
const CALLS = {
  write: (file: string) => callTool("write", { path: file, content: "export {};\n" }),
  edit: (file: string) => callTool("edit", { path: file, edits: [{ oldText: "value", newText: "amount" }] }),
  read: (file: string) => callTool("read", { path: file }),
  "a reading command": (file: string) => callTool("bash", { command: `cat ${file}` }),
  command: (file: string) => callTool("bash", { command: `F=${file}; echo more >> $F` }),
};
type Kind = keyof typeof CALLS;

/** Returns the median time per element of `kinds`. `offset` is the index of the run's first file. */
async function measureCallTimes(
  { model, workspace, launch }: Bench,
  kinds: readonly Kind[],
  inBuild: boolean,
  offset: number,
): Promise<number[]> {
  const calls: ToolCall[] = Array.from({ length: ROUNDS * kinds.length }, (_, index) =>
    CALLS[kinds[index % kinds.length] as Kind](getFilePath(offset + index)),
  );
  const times = `times-${offset}`;
  const launchOptions = launch(...(inBuild ? PI_PLAN_ARGS : []), "-e", getProbePath("call-times"), "--mode", "rpc");
  const rpc = new Rpc({ ...launchOptions, env: { ...launchOptions.env, CALL_TIMES: workspace.root.resolve(times) } });
  try {
    model.script(...(inBuild ? [callTool("submit_plan", { plan: PLAN })] : []), ...calls);
    await rpc.prompt(inBuild ? "/plan change the values" : "Change the values");
    if (inBuild) (await rpc.waitForConfirm()).answer(true);
    for (let done = 1; done <= calls.length; done++)
      await rpc.waitUntil("the next call", () => rpc.results.length >= done);
    await rpc.waitUntilSettled();
    await rpc.prompt(inBuild ? "/plan status" : "Hello");
    const changed = ROUNDS * kinds.filter((kind) => !kind.includes("read")).length;
    if (inBuild && !rpc.notices.at(-1)?.includes(`${changed} files changed`))
      throw new Error(`Expected ${changed} recorded files, but the status is:\n${rpc.notices.at(-1)}`);
  } finally {
    await rpc.kill();
  }
  const all = workspace.root.read(times).trim().split("\n").map(Number).slice(-calls.length);
  return kinds.map((_, kind) => computeMedian(all.filter((_, index) => index % kinds.length === kind)));
}

async function measureOverhead(bench: Bench, kinds: readonly Kind[]): Promise<number[]> {
  const [baselineTimes, ours] = [
    await measureCallTimes(bench, kinds, false, 0),
    await measureCallTimes(bench, kinds, true, 1000),
  ];
  return ours.map((time, index) => time - (baselineTimes[index] ?? Number.NaN));
}

function getDirectoryKibibytes(directory: string): number {
  const names = readdirSync(directory, { recursive: true, encoding: "utf8" });
  return Math.round(names.reduce((sum, name) => sum + statSync(path.join(directory, name)).size, 0) / 1024);
}

async function measureInRepository(bench: Bench): Promise<Row[]> {
  const { project, agent } = bench.workspace;
  await commitFiles(project, 100_000);
  const kinds = Object.keys(CALLS) as Kind[];
  const added = await measureOverhead(bench, kinds);
  const status = computeMedian(
    Array.from({ length: ROUNDS }, () => {
      const start = performance.now();
      runGit(project, ["--no-optional-locks", "status", "--porcelain"]);
      return performance.now() - start;
    }),
  );
  const [command = Number.NaN, quick] = [added.at(-1), added.slice(0, -1)];
  const disk = getDirectoryKibibytes(agent.resolve("pi-plan"));
  return [
    createRow(
      `Added to ${kinds.slice(0, -1).join(" / ")}, in 100,000 files`,
      "under 20 ms",
      quick.map(formatMilliseconds).join(" / "),
      Math.max(...quick) < 20,
    ),
    createRow(
      `Added to any other call (\`git status\` takes ${formatMilliseconds(status)})`,
      "at most 2.5x `git status`",
      `${formatMilliseconds(command)}, ${(command / status).toFixed(1)}x`,
      command <= 2.5 * status,
    ),
    createRow(`Disk used for those ${ROUNDS * 3} changes`, "under 1 MiB", `${disk} KiB`, disk < 1024),
  ];
}

async function measureWithoutGit(bench: Bench): Promise<Row[]> {
  const { project } = bench.workspace;
  rmSync(project.resolve(".git"), { recursive: true });
  writeFiles(project, 20_000);
  const [command = Number.NaN] = await measureOverhead(bench, ["command"]);
  return [
    createRow(
      "Added to a command in 20,000 files without git",
      "under 0.5 s",
      formatMilliseconds(command),
      command < 500,
    ),
  ];
}

export async function measureRecording(): Promise<Row[]> {
  return [...(await withWorkspace(measureInRepository)), ...(await withWorkspace(measureWithoutGit))];
}
