// Measures one plan from `/plan` to its build summary.
import { callTool } from "../test/support/model-server.ts";
import type { Terminal } from "../test/support/terminal.ts";
import { computeMedian, createRow, formatMilliseconds, type Row } from "./measure.ts";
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
import { createPlan, getStepCountForLines } from "./sample-plans.ts";

const ROUNDS = 9;
const QUESTION = { question: "Which store comes first?", options: [{ label: "Redis" }, { label: "Postgres" }] };

/** Runs a question, a revision, a build, a failing check and its fix. Returns the model's reply count. */
async function planAndBuild({ model }: Bench, terminal: Terminal): Promise<number> {
  const steps = getStepCountForLines(150);
  const replies = [
    RESEARCH,
    callTool("plan_ask", { questions: [QUESTION] }),
    callTool("submit_plan", { plan: createPlan(steps) }),
    callTool("submit_plan", { edits: [{ oldText: "a round trip", newText: "one round trip" }] }),
    // The plan's check fails while the first file is empty.
    ...Array.from({ length: steps }, (_, index) => createStepCalls(index + 1, index === 0 ? "" : "export {};\n")),
    createStepCalls(1, "export {};\n"),
  ];
  await runPlan(model, terminal, replies, async () => {
    await pressInDialog(terminal, "Enter send", "enter");
    await pressInDialog(terminal, REVIEW_HINT, "n");
    terminal.submit("How many round trips?");
    await terminal.waitForText("one round trip");
    await pressInDialog(terminal, REVIEW_HINT, "y");
  });
  return replies.length + 1;
}

interface Stall {
  readonly time: number;
  /** The last Pi event before the stall ended. */
  readonly after: string;
}

const runOnce = (): Promise<{ loading: Stall; working: Stall; extraRequestCount: number }> =>
  withWorkspace((bench) =>
    withTerminal(bench.launch(...PI_PLAN_ARGS, "-e", getProbePath("stalls")), async (terminal) => {
      const { model, workspace } = bench;
      // Excludes the time that Pi needs to load its provider on the first request.
      terminal.submit("Hello");
      await terminal.waitForText("Done.");
      const loading = await runProbeCommand<Stall>(terminal, workspace, "load-ui");
      const requests = model.requests.length;
      const replies = await planAndBuild(bench, terminal);
      const working = await runProbeCommand<Stall>(terminal, workspace, "stalls");
      return { loading, working, extraRequestCount: model.requests.length - requests - replies };
    }),
  );

export async function measureWholePlan(): Promise<Row[]> {
  const runs: Awaited<ReturnType<typeof runOnce>>[] = [];
  for (let round = 0; round < ROUNDS; round++) runs.push(await runOnce());
  const loading = computeMedian(runs.map((run) => run.loading.time));
  const longest = computeMedian(runs.map((run) => run.working.time));
  const after = runs.find((run) => run.working.time === longest)?.working.after;
  const maxExtraRequests = Math.max(...runs.map((run) => Math.abs(run.extraRequestCount)));
  return [
    createRow("Loading the UI blocks Pi's event loop for", "reported", formatMilliseconds(loading), true),
    createRow(
      "The longest other stall, from `/plan` to the build summary",
      "reported",
      `${formatMilliseconds(longest)}, after ${after}`,
      true,
    ),
    createRow("Model requests spent on bookkeeping", "0", `${maxExtraRequests}`, maxExtraRequests === 0),
  ];
}
