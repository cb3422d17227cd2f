// Measures pi-plan's overhead in a run that never plans.
import { readFileSync } from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { root } from "../scripts/paths.ts";
import { type LaunchOptions, Program } from "../test/support/program.ts";
import { EXAMPLE } from "./example.ts";
import { computeMeanRatio, computeMedian, createRow, type Estimate, formatMilliseconds, type Row } from "./measure.ts";
import { type Bench, getProbePath, PI_PLAN_ARGS, withWorkspace } from "./real-pi.ts";

/** Runs vary by 10%, which exceeds the measured overhead. */
const ROUNDS = 200;
const HELLO = ["-p", "Hello"];

/** Source path patterns of the modules that must load lazily. */
const LAZY_MODULES = {
  "the UI": /^src\/(ui|pi\/ink)\/|node_modules\/(react|ink)\//,
  "the shell classifier": /^src\/core\/gate\/shell\//,
  "the Markdown parser": /node_modules\/(markdown-it|yaml)\//,
  "the sandbox": /^src\/sandbox\//,
  "the features": /^src\/pi\/(planning|review|progress|recording|undo|verification|reports)\//,
  snapshots: /^src\/snapshots\/(?!prune)/,
  "saved plans": /^src\/storage\/saved-plan/,
  migrations: /^src\/core\/migrations\//,
};

async function runPi(launch: LaunchOptions): Promise<{ time: number; stderr: string }> {
  const start = performance.now();
  const { code, stderr } = await new Program(launch).close();
  if (code !== 0) throw new Error(stderr);
  return { time: performance.now() - start, stderr };
}

export const measureStartup = (): Promise<Row[]> =>
  withWorkspace(async (bench) => [...(await measureRuns(bench)), await measureLoading(bench)]);

async function measureRuns({ model, workspace, launch }: Bench): Promise<Row[]> {
  const createVariant = (...args: string[]) => ({ args, times: [] as number[], characters: 0 });
  const [baseline, ours, example] = [createVariant(), createVariant(...PI_PLAN_ARGS), createVariant("-e", EXAMPLE)];
  const empty = createVariant("-e", workspace.root.write("empty.ts", "export default () => {};"));
  const variants = [baseline, ours, example, empty];
  // Warms the caches of Node and of Pi's compiler.
  for (const { args } of variants) await runPi(launch(...args, ...HELLO));
  // Rotates the order in each round, so that load spikes affect all variants equally.
  for (let round = 0; round < ROUNDS; round++) {
    const first = round % variants.length;
    for (const each of [...variants.slice(first), ...variants.slice(0, first)]) {
      each.times.push((await runPi(launch(...each.args, ...HELLO))).time);
      each.characters = JSON.stringify(model.requests.at(-1)).length;
    }
  }
  const overEmpty = computeMeanRatio(ours.times, empty.times);
  const compareWithBaseline = ({ times }: typeof baseline): Estimate => computeMeanRatio(times, baseline.times);
  const times = (each: typeof baseline): string => `${compareWithBaseline(each).ratio.toFixed(3)}x`;
  const countAddedCharacters = ({ characters }: typeof baseline): number => characters - baseline.characters;
  return [
    createRow(
      `\`pi -p\` against Pi with an empty extension (${formatMilliseconds(computeMedian(empty.times))}; that is ${times(empty)} Pi alone)`,
      "at most 1.05x",
      `${overEmpty.ratio.toFixed(3)}x ± ${overEmpty.margin.toFixed(3)}`,
      overEmpty.ratio <= 1.05,
      `${computeMeanRatio(example.times, empty.times).ratio.toFixed(3)}x`,
    ),
    createRow(
      "Characters added to a request outside plan mode",
      "at most 2,600",
      countAddedCharacters(ours).toLocaleString("en"),
      countAddedCharacters(ours) <= 2600,
      `${countAddedCharacters(example)}`,
    ),
  ];
}

async function measureLoading({ launch }: Bench): Promise<Row> {
  const plain = launch(...PI_PLAN_ARGS, ...HELLO);
  const { stderr } = await runPi({
    ...plain,
    args: ["--import", pathToFileURL(getProbePath("modules")).href, ...plain.args],
  });
  const build = pathToFileURL(path.join(root, "dist/")).href;
  const chunks = stderr.split("\n").flatMap((url) => (url.startsWith(build) ? readFileSync(new URL(url), "utf8") : []));
  // esbuild precedes each module in a chunk with a comment that contains its path.
  const sources = chunks.flatMap((chunk) => chunk.match(/(?<=^\/\/ )\S+$/gm) ?? []);
  if (!sources.includes("src/pi/index.ts")) throw new Error("The probe did not see pi-plan load.");
  const loaded = Object.entries(LAZY_MODULES).flatMap(([part, paths]) =>
    sources.some((each) => paths.test(each)) ? part : [],
  );
  return createRow(
    `Loaded by \`pi -p\`, of ${Object.keys(LAZY_MODULES).join(", ")}`,
    "none",
    `${loaded.join(", ") || "none"} (${Math.round(chunks.join("").length / 1024)} KiB of other code)`,
    loaded.length === 0,
  );
}
