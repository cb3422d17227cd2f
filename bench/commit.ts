// The time of `/plan commit` in a large repository, in a real Pi, against `git commit -a`.
import { callTool } from "../test/support/model-server.ts";
import { Rpc } from "../test/support/rpc.ts";
import { computeMedian, createRow, formatMilliseconds, measureTime, type Row } from "./measure.ts";
import { commitFiles, getFilePath, runGit } from "./projects.ts";
import { PI_PLAN_ARGS, withWorkspace } from "./real-pi.ts";

const FILE_COUNT = 100_000;
const ROUNDS = [1, 2, 3, 4, 5];
const PATHS = [1, 2, 3].map(getFilePath);
const PLAN = "# Change the values\n\n## Steps\n\n1. Change them\n   Files: `packages/`\n";

export function measureCommit(): Promise<Row[]> {
  return withWorkspace(async ({ model, workspace: { project }, launch }) => {
    await commitFiles(project, FILE_COUNT);
    const config = { "user.name": "A", "user.email": "a@example.com", "gc.auto": "0", "commit.gpgSign": "false" };
    for (const [key, value] of Object.entries(config)) runGit(project, ["config", key, value]);
    const rpc = new Rpc(launch(...PI_PLAN_ARGS, "--mode", "rpc"));
    const [times, baselines]: [number[], number[]] = [[], []];
    try {
      for (const round of ROUNDS) {
        const writes = PATHS.map((path) => callTool("write", { path, content: `export const built = ${round};\n` }));
        model.script(callTool("submit_plan", { plan: PLAN }), [
          ...writes,
          callTool("plan_step", { step: 1, status: "done" }),
        ]);
        await rpc.prompt("/plan change the values");
        (await rpc.waitForConfirm()).answer(true);
        await rpc.waitUntilSettled();
        const startTime = performance.now();
        await rpc.prompt("/plan commit");
        (await rpc.waitForConfirm()).answer(true);
        await rpc.waitUntil(
          "the commit",
          () => rpc.notices.filter((text) => text.startsWith("Made 1 commit")).length === round,
        );
        times.push(performance.now() - startTime);
        for (const path of PATHS) project.write(path, `export const edited = ${round};\n`);
        baselines.push(measureTime(() => runGit(project, ["commit", "--quiet", "-am", "Edit the values"])));
      }
    } finally {
      await rpc.kill();
    }
    const ratio = computeMedian(times) / computeMedian(baselines);
    const result = `${formatMilliseconds(computeMedian(times))} / ${formatMilliseconds(computeMedian(baselines))}, ${ratio.toFixed(1)}x`;
    return [createRow("`/plan commit` / `git commit -a` in 100,000 files", "at most 3x", result, ratio <= 3)];
  });
}
