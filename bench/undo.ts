// How the CPU time of an undo grows with the number of files in one directory, in a real Pi.
import { readdirSync } from "node:fs";
import { callTool } from "../test/support/model-server.ts";
import { Rpc } from "../test/support/rpc.ts";
import { createRow, formatMilliseconds, type Row } from "./measure.ts";
import { getProbePath, PI_PLAN_ARGS, withWorkspace } from "./real-pi.ts";

const [SMALL_COUNT, LARGE_COUNT] = [500, 5000];
const PLAN = "# Regenerate\n\n## Steps\n\n1. Regenerate the data\n   Files: `data/`\n";

interface Workload {
  /** Whether the files exist before the build. */
  readonly hasFiles: boolean;
  getCommand(fileCount: number): string;
}

const getWriteCommand = (fileCount: number): string =>
  `mkdir -p data; for n in $(seq ${fileCount}); do echo built $n > data/$n.txt; done`;

const WORKLOADS: Record<string, Workload> = {
  created: { hasFiles: false, getCommand: getWriteCommand },
  modified: { hasFiles: true, getCommand: getWriteCommand },
  deleted: { hasFiles: true, getCommand: () => "rm -r data" },
};

function measureUndoCpuTime({ hasFiles, getCommand }: Workload, fileCount: number): Promise<number> {
  return withWorkspace(async ({ model, workspace: { project, root }, launch }) => {
    const originalCount = hasFiles ? fileCount : 0;
    for (let index = 1; index <= originalCount; index++) project.write(`data/${index}.txt`, `original ${index}\n`);
    model.script(callTool("submit_plan", { plan: PLAN }), [
      callTool("bash", { command: getCommand(fileCount) }),
      callTool("plan_step", { step: 1, status: "done" }),
    ]);
    const rpc = new Rpc(launch(...PI_PLAN_ARGS, "-e", getProbePath("cpu-time"), "--mode", "rpc"));
    const getCpuTime = async (): Promise<number> => {
      const name = crypto.randomUUID();
      await rpc.prompt(`/cpu-time ${root.resolve(name)}`);
      return Number(await rpc.waitUntil("the CPU time", () => root.has(name) && root.read(name)));
    };
    try {
      await rpc.prompt("/plan regenerate the data");
      (await rpc.waitForConfirm()).answer(true);
      await rpc.waitUntilSettled();
      const startTime = await getCpuTime();
      await rpc.prompt("/plan undo");
      (await rpc.waitForConfirm()).answer(true);
      await rpc.waitUntil("the undo's report", () =>
        rpc.notices.some((notice) => notice.includes("/plan redo to reverse")),
      );
      const cpuTime = (await getCpuTime()) - startTime;
      const names = project.has("data") ? readdirSync(project.resolve("data")) : [];
      const restoredCount = names.filter((name) => project.read(`data/${name}`).startsWith("original")).length;
      if (names.length !== originalCount || restoredCount !== originalCount)
        throw new Error(`Expected ${originalCount} restored files, found ${restoredCount} of ${names.length}.`);
      return cpuTime;
    } finally {
      await rpc.kill();
    }
  });
}

export async function measureUndo(): Promise<Row[]> {
  const rows: Row[] = [];
  for (const [name, workload] of Object.entries(WORKLOADS)) {
    const smallTime = await measureUndoCpuTime(workload, SMALL_COUNT);
    const largeTime = await measureUndoCpuTime(workload, LARGE_COUNT);
    const ratio = largeTime / smallTime;
    const figure = `CPU time to undo 500 / 5,000 ${name} files in one directory`;
    rows.push(
      createRow(
        figure,
        "at most 10x",
        `${formatMilliseconds(smallTime)} / ${formatMilliseconds(largeTime)}, ${ratio.toFixed(1)}x`,
        ratio <= 10,
      ),
    );
  }
  return rows;
}
