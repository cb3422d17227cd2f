// Measures the latency from the model's submit_plan call to the review.
import { setTimeout } from "node:timers/promises";
import { callTool } from "../test/support/model-server.ts";
import type { Terminal } from "../test/support/terminal.ts";
import { computeMedian, createRow, formatMilliseconds, MIB, type Row } from "./measure.ts";
import { type Bench, PI_PLAN_ARGS, REVIEW_HINT, withTerminal, withWorkspace } from "./real-pi.ts";
import { createPlainPlan, createPlan, createPlanOfSize, getStepCountForLines } from "./sample-plans.ts";

const SHORT_ROUNDS = 15;
const LONG_ROUNDS = 7;
const RESEARCH_MS = 1000;

/** Resolves to the time of the first frame that shows `text`. Polling would add its own interval. */
function waitForFrameTime(terminal: Terminal, text: string): Promise<number> {
  const shown = Promise.withResolvers<number>();
  terminal.emulator.onWriteParsed(() => terminal.hasText(text) && shown.resolve(performance.now()));
  return terminal.waitForText(text).then(() => shown.promise);
}

/** Returns the milliseconds from the model's reply to the timestamp that `wait` returns, in a new Pi process. */
const measureReviewLatency = (
  { model, launch }: Bench,
  plan: string,
  wait: (terminal: Terminal) => Promise<number>,
): Promise<number> =>
  withTerminal(launch(...PI_PLAN_ARGS), async (terminal) => {
    let replyTime = 0;
    model.script(async () => {
      await setTimeout(RESEARCH_MS);
      replyTime = performance.now();
      return callTool("submit_plan", { plan });
    });
    terminal.submit("/plan split the handlers");
    return (await wait(terminal)) - replyTime;
  });

const waitForFirstFrame = (terminal: Terminal): Promise<number> => waitForFrameTime(terminal, REVIEW_HINT);

/** Computing the plan's files follows the first frame and blocks input, so the key is pressed afterwards. */
async function waitForFirstKeyResponse(terminal: Terminal): Promise<number> {
  await terminal.waitForText(/^ Files /m);
  const end = waitForFrameTime(terminal, "Latency.");
  terminal.press("G");
  return end;
}

/** Visible code loads the highlighter, so the plain plan isolates the remaining cost. */
const SHORT_PLANS = {
  "with code and tables": createPlan(getStepCountForLines(150)),
  "of plain steps": createPlainPlan(146),
};

async function measureShort(bench: Bench, kind: string, plan: string): Promise<Row> {
  // Warms the caches of Node and of Pi's compiler.
  await measureReviewLatency(bench, plan, waitForFirstFrame);
  const times: number[] = [];
  for (let round = 0; round < SHORT_ROUNDS; round++)
    times.push(await measureReviewLatency(bench, plan, waitForFirstFrame));
  const figure = `From the model's reply to the review of a 150-line plan ${kind}`;
  return createRow(
    figure,
    "300 ms",
    formatMilliseconds(computeMedian(times)),
    computeMedian(times) <= 300,
    "no viewer",
  );
}

async function measureLong(bench: Bench): Promise<Row[]> {
  const samples = [MIB / 4, MIB].map((bytes) => ({ plan: createPlanOfSize(bytes), times: [] as number[] }));
  for (let round = 0; round < LONG_ROUNDS; round++)
    for (const { plan, times } of samples) times.push(await measureReviewLatency(bench, plan, waitForFirstKeyResponse));
  const [quarter = 0, whole = 0] = samples.map(({ times }) => computeMedian(times));
  const growth = whole / quarter;
  return [
    createRow(
      "From the model's reply until a plan of 1 MiB takes keys",
      "under 1 s",
      formatMilliseconds(whole),
      whole < 1000,
      "no viewer",
    ),
    createRow(
      `The same over the time for a quarter of it (${formatMilliseconds(quarter)})`,
      "linear: at most 4x",
      `${growth.toFixed(1)}x`,
      growth <= 4,
    ),
  ];
}

export const measureReviewOpening = (): Promise<Row[]> =>
  withWorkspace(async (bench) => {
    const rows: Row[] = [];
    for (const [kind, plan] of Object.entries(SHORT_PLANS)) rows.push(await measureShort(bench, kind, plan));
    return [...rows, ...(await measureLong(bench))];
  });
