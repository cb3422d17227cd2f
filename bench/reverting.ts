// Measures the latency of `r` and `z` in the diff viewer, in a real Pi and a large repository.
import { setTimeout } from "node:timers/promises";
import { INPUT_GUARD_MILLISECONDS, KEY_DEBOUNCE_MILLISECONDS } from "../src/core/typing-guard.ts";
import { callTool } from "../test/support/model-server.ts";
import type { Terminal } from "../test/support/terminal.ts";
import { computeMedian, createRow, formatMilliseconds, type Row } from "./measure.ts";
import { pressInDialog } from "./plan-script.ts";
import { commitFiles, getFilePath } from "./projects.ts";
import { type Bench, PI_PLAN_ARGS, REVIEW_HINT, withTerminal, withWorkspace } from "./real-pi.ts";

const HUNKS = 15;
const OTHER_FILES = 20;
const LINES_APART = 20;
const FILE = "handlers.ts";
const PLAN = `# Change values\n\n## Steps\n\n1. Change them\n   Files: \`${FILE}\`, \`packages/\`\n`;

const createFileText = (getName: (line: number) => string): string =>
  Array.from({ length: HUNKS * LINES_APART }, (_, line) => `export const ${getName(line)}${line} = ${line};\n`).join(
    "",
  );

async function measureKeyLatency(terminal: Terminal, key: string, result: string): Promise<number> {
  const start = performance.now();
  const shown = new Promise<number>((resolve) => {
    const subscription = terminal.emulator.onWriteParsed(() => {
      if (!terminal.hasText(result)) return;
      resolve(performance.now() - start);
      subscription.dispose();
    });
  });
  terminal.type(key);
  await terminal.waitForText(result);
  return shown;
}

async function measureInRepository({ model, workspace: { project }, launch }: Bench): Promise<Row[]> {
  await commitFiles(project, 100_000);
  project.write(
    FILE,
    createFileText(() => "value"),
  );
  const built = createFileText((line) => (line % LINES_APART === 0 ? "amount" : "value"));
  const others = Array.from({ length: OTHER_FILES }, (_, file) =>
    callTool("write", { path: getFilePath(file), content: "export {};\n" }),
  );
  model.script(callTool("submit_plan", { plan: PLAN }), [
    callTool("write", { path: FILE, content: built }),
    ...others,
    callTool("plan_step", { step: 1, status: "done" }),
  ]);
  const times = await withTerminal(launch(...PI_PLAN_ARGS), async (terminal) => {
    terminal.submit("/plan change the values");
    await pressInDialog(terminal, REVIEW_HINT, "y");
    await terminal.waitForText("/plan undo");
    // A user edit in the same file forces a three-way merge for every revert.
    project.write(FILE, `${built}// mine\n`);
    terminal.press("ctrl+u");
    terminal.submit("/plan diff");
    await terminal.waitForText("amount0");
    await setTimeout(INPUT_GUARD_MILLISECONDS + 50);
    const locations = Array.from(
      { length: HUNKS },
      (_, hunk) => `the hunk at ${FILE}:${hunk * LINES_APART + 1}.`,
    ).slice(0, -1);
    const [reverts, restores]: [number[], number[]] = [[], []];
    for (const location of locations) reverts.push(await measureKeyLatency(terminal, "r", `Reverted ${location}`));
    for (const location of locations.reverse())
      restores.push(await measureKeyLatency(terminal, "z", `Restored ${location}`));
    return [computeMedian(reverts), computeMedian(restores)];
  });
  if (project.read(FILE) !== `${built}// mine\n`)
    throw new Error("The reverted hunks were not restored to their original content.");
  return [
    createRow(
      `From \`r\` / \`z\` to its frame in 100,000 files, with the ${KEY_DEBOUNCE_MILLISECONDS} ms that rule out typing`,
      "300 ms",
      times.map(formatMilliseconds).join(" / "),
      Math.max(...times) <= 300,
    ),
  ];
}

export const measureReverting = (): Promise<Row[]> => withWorkspace(measureInRepository);
