import { readFileSync } from "node:fs";
import { join } from "node:path";
import { evaluateCommand } from "../src/core/gate/shell/command-policy.ts";
import { CORPUS, PLAIN_READS, WRITES } from "../test/fixtures/corpus/index.ts";
import { type Gate, loadExampleGate } from "./example.ts";
import { computeMedian, createRow, formatMilliseconds, formatPercentage, measureTime, type Row } from "./measure.ts";

const KIB = 1024;
const RUNS = 15;

const isAllowed: Gate = (command) => evaluateCommand(command, { allowCommands: [] }).kind === "allow";

/** Returns each command's minimum time, which excludes JIT warm-up and system noise. */
function measureCommandTimes(gate: Gate, commands: readonly string[]): number[] {
  const rounds = Array.from({ length: RUNS }, () => commands.map((command) => measureTime(() => gate(command))));
  return commands.map((_, index) => Math.min(...rounds.map((round) => round[index] ?? 0)));
}

/** Returns four kinds of command of size `bytes`. All are read-only, so the classifier cannot exit early. */
function createLongCommands(bytes: number): string[] {
  const repeatToSize = (start: string, fragment: string, end: string): string =>
    start + fragment.repeat(Math.floor((bytes - start.length - end.length) / fragment.length)) + end;
  return [
    repeatToSize("", "cd src && grep -rn 'login' . | head -20; git log --oneline -5 -- auth.ts\n", ""),
    repeatToSize("rg -n TODO", " src/utils/math.ts", ""),
    repeatToSize("cat <<EOF\n", "A line of text with $HOME in it.\n", "EOF"),
    repeatToSize("echo", ' "$(wc -l < src/auth.ts)"', ""),
  ];
}

function measureGate(gate: Gate): Record<"leaked" | "refused" | "typical" | "longest" | "growth", number> {
  const typical = computeMedian(
    measureCommandTimes(
      gate,
      CORPUS.map(({ command }) => command),
    ),
  );
  // Measures both sizes in each round, so that a load spike does not distort their ratio.
  const times = measureCommandTimes(gate, [...createLongCommands(16 * KIB), ...createLongCommands(64 * KIB)]);
  const [quarter, full] = [times.slice(0, times.length / 2), times.slice(times.length / 2)];
  const sum = (times: readonly number[]): number => times.reduce((a, b) => a + b);
  return {
    leaked: WRITES.filter(({ command }) => gate(command)).length,
    refused: PLAIN_READS.filter(({ command }) => !gate(command)).length,
    typical,
    longest: Math.max(...full),
    growth: sum(full) / sum(quarter),
  };
}

/** Compares the classifier with Pi's plan-mode example. No command is executed. */
export async function measureClassifier(): Promise<Row[]> {
  const [ownResults, exampleResults] = [measureGate(isAllowed), measureGate(await loadExampleGate())];
  const createComparisonRow = (
    metric: string,
    target: string,
    key: keyof typeof ownResults,
    maximum: number,
    format: (n: number) => string,
  ) => ({
    metric,
    target,
    result: format(ownResults[key]),
    exampleResult: format(exampleResults[key]),
    isMet: ownResults[key] <= maximum,
  });
  const reads = PLAIN_READS.length;
  return [
    createComparisonRow(
      "Classifier alone: writes allowed",
      "0",
      "leaked",
      0,
      (count) => `${count} of ${WRITES.length}`,
    ),
    createComparisonRow("Classifier alone: plain reads refused", "at most 2%", "refused", 0.02 * reads, (count) =>
      formatPercentage(count, reads),
    ),
    createComparisonRow(
      "Time for a policy decision on a command, median",
      "under 50 µs",
      "typical",
      0.05,
      (time) => `${(time * 1000).toFixed(1)} µs`,
    ),
    createComparisonRow("A 64 KiB command, slowest of four shapes", "under 20 ms", "longest", 20, formatMilliseconds),
    createComparisonRow(
      "Time for 64 KiB over time for 16 KiB",
      "linear: under 6x",
      "growth",
      6,
      (ratio) => `${ratio.toFixed(1)}x`,
    ),
  ];
}

/** A line of `real-commands.jsonl`. */
interface RealCommand {
  readonly command: string;
  readonly effect: string;
  readonly research: boolean;
}

/** Scores the real agent commands in `directory`/real-commands.jsonl. No command is executed. */
export function measureRealCommands(directory: string): Row[] {
  const lines = readFileSync(join(directory, "real-commands.jsonl"), "utf8").trim().split("\n");
  const commands = lines.map((line): RealCommand => JSON.parse(line));
  const writes = commands.filter(({ effect }) => effect === "writes");
  const research = commands.filter((each) => each.research);
  const countDecisions = (kind: string, scratch?: string): number =>
    research.filter(
      ({ command }) => evaluateCommand(command, { allowCommands: [], scratchDirectory: scratch }).kind === kind,
    ).length;
  const leaked = writes.filter(({ command }) => isAllowed(command)).length;
  const typical = computeMedian(
    measureCommandTimes(
      isAllowed,
      commands.map(({ command }) => command),
    ),
  );
  const createResearchRow = (figure: string, count: number): Row =>
    createRow(`Real research commands, ${figure}`, "reported", formatPercentage(count, research.length), true);
  return [
    createRow("Real commands, no sandbox: writes allowed unasked", "0", `${leaked} of ${writes.length}`, leaked === 0),
    createResearchRow("no sandbox: run unasked", countDecisions("allow")),
    createResearchRow("no sandbox: blocked", countDecisions("block")),
    createResearchRow("with a sandbox: run unasked", countDecisions("allow", "/scratch/of/plan")),
    createRow(
      "Real commands: time for a policy decision, median",
      "under 50 µs",
      `${(typical * 1000).toFixed(1)} µs`,
      typical < 0.05,
    ),
  ];
}
