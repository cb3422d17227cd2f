// Measures the resources that remain allocated after 100 complete plans.
import { readdirSync } from "node:fs";
import { callTool } from "../test/support/model-server.ts";
import type { Terminal } from "../test/support/terminal.ts";
import { createRow, MIB, type Row } from "./measure.ts";
import { createStepCalls, pressInDialog, RESEARCH, runPlan } from "./plan-script.ts";
import {
  type Bench,
  getProbePath,
  PI_PLAN_ARGS,
  REVIEW_HINT,
  runProbeCommand,
  withTerminal,
  withWorkspace,
} from "./real-pi.ts";
import { createPlan } from "./sample-plans.ts";

const WARM_UP_PLANS = 10;
const PLANS = 100;

type ResourceUsage = Record<"heap" | "listeners" | "timers" | "directories", number>;

async function runPlans({ model }: Bench, terminal: Terminal, plans: number): Promise<void> {
  for (let plan = 1; plan <= plans; plan++) {
    const steps = [1, 2, 3].flatMap((step) => createStepCalls(step, `export const plan = ${plan};\n`));
    const replies = [RESEARCH, callTool("submit_plan", { plan: createPlan(3) }), steps];
    await runPlan(model, terminal, replies, () => pressInDialog(terminal, REVIEW_HINT, "y"));
    model.requests.length = 0;
  }
}

export const measureMemory = (): Promise<Row[]> =>
  withWorkspace((bench) =>
    withTerminal(bench.launch(...PI_PLAN_ARGS, "-e", getProbePath("resource-usage")), async (terminal) => {
      const readUsage = async (): Promise<ResourceUsage> => ({
        ...(await runProbeCommand<ResourceUsage>(terminal, bench.workspace, "resource-usage")),
        directories: readdirSync(bench.tmp.path).filter((name) => name.includes("pi-plan")).length,
      });
      const readUsageInNewSession = async (): Promise<ResourceUsage> => {
        terminal.submit("/new");
        await terminal.waitForText("New session started");
        return readUsage();
      };
      await runPlans(bench, terminal, WARM_UP_PLANS);
      const before = await readUsageInNewSession();
      await runPlans(bench, terminal, PLANS);
      const after = await readUsage();
      const retainedMebibytes = ((await readUsageInNewSession()).heap - before.heap) / MIB;
      const leakCounts = [after.timers, after.listeners - before.listeners, after.directories];
      return [
        createRow(
          `Heap kept after ${PLANS} whole plans, once their session is left (from ${(before.heap / MIB).toFixed(0)} MiB)`,
          "flat: under 2 MiB",
          `${retainedMebibytes.toFixed(1)} MiB`,
          retainedMebibytes < 2,
        ),
        createRow(
          "Heap for each plan while the session is open, Pi's transcript included",
          "reported",
          `${Math.round((after.heap - before.heap) / PLANS / 1024)} KiB`,
          true,
        ),
        createRow(
          "Timers / listeners / temporary directories left by them",
          "none",
          leakCounts.join(" / "),
          leakCounts.every((amount) => amount <= 0),
        ),
      ];
    }),
  );
