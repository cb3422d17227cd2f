import { execFileSync, spawnSync } from "node:child_process";
import { closeSync, constants, mkdirSync, openSync, readSync, writeFileSync } from "node:fs";
import path from "node:path";
import { createLocalBashOperations, getAgentDir } from "@earendil-works/pi-coding-agent";
import { quote } from "shell-quote";
import { openWorkspace } from "../src/sandbox/workspace/index.ts";
import { Directory } from "../test/support/directory.ts";
import { callTool } from "../test/support/model-server.ts";
import { computeMedian, createRow, formatMilliseconds, type Row } from "./measure.ts";
import { pressInDialog, runPlan } from "./plan-script.ts";
import { PI_PLAN_ARGS, REVIEW_HINT, withTerminal, withWorkspace } from "./real-pi.ts";

const FILES = 5000;
const IGNORED_FILES = 50_000;
const FILES_PUT_BACK = 20;
const MAX_WORKSPACE_MS = 1000;
const TIMED_WORKSPACE_COUNTS = { overlay: 11, copy: 3 };
const MAX_RUNS = 4;

export async function measureTrials(): Promise<Row[]> {
  return [await measureWorkspace(), await measureFinish()];
}

async function measureWorkspace(): Promise<Row> {
  const kind = spawnSync("bwrap", ["--help"]).stdout?.includes("--overlay") ? "overlay" : "copy";
  const project = Directory.createTemporary();
  try {
    const sources = fill(project, "src", FILES);
    fill(project, "node_modules", IGNORED_FILES);
    const earlier = { bytes: Buffer.from("earlier\n"), mode: 0o100644 };
    const replacements = new Map(
      sources.slice(0, FILES_PUT_BACK).map((file, index) => [file, index % 2 ? earlier : undefined]),
    );
    const times: number[] = [];
    for (let round = 0; round < TIMED_WORKSPACE_COUNTS[kind]; round++) {
      const start = performance.now();
      const workspace = await openWorkspace({
        project: project.path,
        cwd: project.path,
        env: process.env,
        agentDirectory: getAgentDir(),
        replacements,
        touchedPaths: [],
        stagedPaths: [],
        committedPaths: [],
        isSandboxed: true,
        runShell: (script, { shellPath, cwd, ...options }) =>
          createLocalBashOperations({ shellPath }).exec(script, cwd, options),
      });
      const { exitCode } = await workspace.run(`test ! -e ${sources[0]} && grep -q earlier ${sources[1]}`, {
        timeoutSeconds: 60,
        usesAdapters: true,
        hasLowPriority: false,
      });
      await workspace[Symbol.asyncDispose]();
      if (exitCode !== 0) throw new Error("The workspace lacks the reverted files.");
      times.push(performance.now() - start);
    }
    const time = computeMedian(times);
    const figure = `Trials: a workspace of 5,000 files with 50,000 ignored ones (${kind}), median`;
    // A copy takes as long as the disk does, so only an overlay has a target.
    return createRow(
      figure,
      kind === "overlay" ? "under 1 s" : "reported",
      formatMilliseconds(time),
      kind === "copy" || time < MAX_WORKSPACE_MS,
    );
  } finally {
    project.remove();
  }
}

/** A fix with a changed test, which needs both trials. A named pipe counts the runs, since a workspace discards file writes. */
const measureFinish = (): Promise<Row> =>
  withWorkspace(async ({ model, workspace, launch }) => {
    const counter = workspace.root.resolve("runs");
    execFileSync("mkfifo", [counter]);
    const pipe = openSync(counter, constants.O_RDWR | constants.O_NONBLOCK);
    workspace.project.write("words.txt", "heron\n");
    workspace.project.write("test/words.sh", "grep -q heron words.txt\n");
    const check = `echo > ${quote([counter])} && sh test/words.sh`;
    const plan = `# Add a word\n\n1. Add it\n   Files: \`words.txt\`, \`test/words.sh\`\n\n\`\`\`sh verify\n${check}\n\`\`\`\n`;
    const work = [
      callTool("write", { path: "words.txt", content: "heron\negret\n" }),
      callTool("write", { path: "test/words.sh", content: "grep -q heron words.txt && grep -q egret words.txt\n" }),
      callTool("plan_step", { step: 1, status: "done" }),
    ];
    const replies = [callTool("submit_plan", { plan }), work];
    await withTerminal(launch(...PI_PLAN_ARGS), async (terminal) => {
      await runPlan(model, terminal, replies, () => pressInDialog(terminal, REVIEW_HINT, "y"));
      await terminal.waitForText("✓ Verified");
    });
    const runs = readSync(pipe, Buffer.alloc(100));
    closeSync(pipe);
    // One more request takes the model's closing words.
    const requests = model.requests.length - replies.length - 1;
    const figure = "Trials: runs of a check / model requests in a verified finish that changed a test";
    return createRow(figure, `at most ${MAX_RUNS} / 0`, `${runs} / ${requests}`, runs <= MAX_RUNS && requests === 0);
  });

function fill(project: Directory, folder: string, amount: number): string[] {
  return Array.from({ length: amount }, (_, index) => {
    const file = `${folder}/${Math.floor(index / 100)}/${index}.js`;
    if (index % 100 === 0) mkdirSync(path.dirname(project.resolve(file)), { recursive: true });
    writeFileSync(project.resolve(file), `export default ${index};\n`);
    return file;
  });
}
