// Measures how time and memory scale with a build's step count, in a real Pi.
import { callTool, type Reply } from "../test/support/model-server.ts";
import { type LaunchOptions, Program } from "../test/support/program.ts";
import { Rpc } from "../test/support/rpc.ts";
import { computeMedian, createRow, type Row } from "./measure.ts";
import { createStepCalls, pressInDialog } from "./plan-script.ts";
import { getProbePath, PI_PLAN_ARGS, REVIEW_HINT, withTerminal, withWorkspace } from "./real-pi.ts";
import { createPlan, getStepFile } from "./sample-plans.ts";

const ROUNDS = 5;
const [SHORT, LONG] = [20, 200];

interface Cost {
  /** From the first request after approval to the last. */
  readonly seconds: number;
  readonly megabytes: number;
}

/** Starts Pi, sends the task, approves the plan if `withPlanMode`, and returns the result of `watch`. */
type Host = (launch: LaunchOptions, withPlanMode: boolean, watch: (pi: Program) => Promise<Cost>) => Promise<Cost>;

const formatTask = (withPlanMode: boolean): string => `${withPlanMode ? "/plan " : ""}Split the handlers`;

const HOSTS: Record<string, Host> = {
  async "over RPC"(launch, withPlanMode, watch) {
    const rpc = new Rpc({ ...launch, args: [...launch.args, "--mode", "rpc"] });
    try {
      await rpc.prompt(formatTask(withPlanMode));
      if (withPlanMode) (await rpc.waitForConfirm()).answer(true);
      return await watch(rpc);
    } finally {
      await rpc.kill();
    }
  },
  "in the terminal": (launch, withPlanMode, watch) =>
    withTerminal(launch, async (terminal) => {
      terminal.submit(formatTask(withPlanMode));
      if (withPlanMode) await pressInDialog(terminal, REVIEW_HINT, "y");
      return watch(terminal);
    }),
};

/** Each step runs a command, which takes two snapshots, and then writes its file and reports. */
const createStepReply = (step: number): Reply => [
  callTool("bash", { command: `mkdir -p src/handlers && touch ${getStepFile(step)}` }),
  ...createStepCalls(step, "export {};\n"),
];

/** Without `withPlanMode`, Pi gets the same calls, and returns errors for pi-plan's tools. */
const measureBuild = (host: Host, steps: number, withPlanMode: boolean): Promise<Cost> =>
  withWorkspace(async ({ model, workspace: { root }, launch }) => {
    // Warms the cache: only an extension's first start loads Pi's compiler, which uses 40 MB.
    await new Program(launch(...PI_PLAN_ARGS, "-p", "Hello")).close();
    const times: number[] = [];
    const withTimestamp = (reply: Reply) => (): Reply => {
      times.push(performance.now());
      // The mock would otherwise keep every request, each with the whole conversation.
      model.requests.length = 0;
      return reply;
    };
    const replies = [
      ...Array.from({ length: steps }, (_, index) => createStepReply(index + 1)),
      "The handlers are split.",
    ];
    const submission = callTool("submit_plan", { plan: createPlan(steps) });
    model.script(submission, ...replies.map(withTimestamp));
    const launchOptions = launch(...(withPlanMode ? PI_PLAN_ARGS : []), "-e", getProbePath("peak-memory"));
    return host(
      { ...launchOptions, env: { ...launchOptions.env, PEAK_MEMORY: root.resolve("peak") } },
      withPlanMode,
      async (pi) => {
        for (let done = 1; done <= replies.length; done++) await pi.waitUntil("a request", () => times.length >= done);
        const kibibytes = Number(await pi.waitUntil("the end", () => root.has("peak") && root.read("peak")));
        return { seconds: (Math.max(...times) - Math.min(...times)) / 1000, megabytes: (kibibytes * 1024) / 1e6 };
      },
    );
  });

async function measureOnHost(hostName: string, host: Host): Promise<Row[]> {
  const runs: (Cost & { steps: number; ours: boolean })[] = [];
  for (let round = 0; round < ROUNDS; round++)
    for (const steps of [SHORT, LONG])
      for (const ours of [true, false]) runs.push({ steps, ours, ...(await measureBuild(host, steps, ours)) });

  const getMedian = (steps: number, ours: boolean, figure: keyof Cost): number =>
    computeMedian(runs.filter((run) => run.steps === steps && run.ours === ours).map((run) => run[figure]));
  const formatMedians = (ours: boolean, figure: keyof Cost, digits: number): string =>
    [SHORT, LONG].map((steps) => getMedian(steps, ours, figure).toFixed(digits)).join(" / ");
  const growth = getMedian(LONG, true, "seconds") / getMedian(SHORT, true, "seconds");
  const hasMemoryTarget = hostName === "over RPC";
  const added = [SHORT, LONG].map(
    (steps) => getMedian(steps, true, "megabytes") - getMedian(steps, false, "megabytes"),
  );
  return [
    createRow(
      `Builds of ${SHORT} / ${LONG} steps ${hostName} (Pi alone: ${formatMedians(false, "seconds", 1)} s)`,
      "at most 10x",
      `${formatMedians(true, "seconds", 1)} s, ${growth.toFixed(1)}x`,
      growth <= 10,
    ),
    createRow(
      `Their peak memory over Pi alone (${formatMedians(false, "megabytes", 0)} MB)`,
      hasMemoryTarget ? "at most 50 MB" : "reported",
      `${added.map((amount) => amount.toFixed(0)).join(" / ")} MB`,
      !hasMemoryTarget || Math.max(...added) <= 50,
    ),
  ];
}

export async function measureLongBuild(): Promise<Row[]> {
  const rows: Row[] = [];
  for (const [hostName, host] of Object.entries(HOSTS)) rows.push(...(await measureOnHost(hostName, host)));
  return rows;
}
