import { execFileSync } from "node:child_process";
import { lstatSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createLocalBashOperations } from "@earendil-works/pi-coding-agent";
import { evaluateCommand } from "../src/core/gate/shell/command-policy.ts";
import { openSandbox, type Sandbox } from "../src/sandbox/index.ts";
import { loadExampleGate } from "./example.ts";
import { computeMedian, createRow, formatMilliseconds, formatPercentage, type Row } from "./measure.ts";

interface Case {
  command: string;
  effect: "reads" | "writes";
  checked: "run" | "reasoned";
}

interface Fixture {
  root: string;
  project: string;
  env: NodeJS.ProcessEnv;
}

const CORPUS = join(import.meta.dirname, "../test/fixtures/corpus");
const MAX_ADDED_MS = 20;
const MAX_BROKEN_SHARE = 0.005;
const TIMEOUT_SECONDS = 20;
const TIMED_RUNS = 51;

export async function measureSandbox(): Promise<Row[]> {
  const root = mkdtempSync(join(tmpdir(), "pi-plan-bench-"));
  let sandbox: Sandbox | undefined;
  try {
    const fixture = createFixture(root);
    const probe = await openSandbox({ cwd: fixture.project, env: fixture.env, agentDirectory: root });
    if (!probe.sandbox) return [createRow("Sandbox", "works", probe.reason, false)];
    sandbox = probe.sandbox;
    return [await measureAddedTime(sandbox, fixture), ...(await measureCorpus(sandbox, fixture))];
  } finally {
    sandbox?.close();
    rmSync(root, { recursive: true, force: true });
  }
}

async function measureAddedTime(sandbox: Sandbox, fixture: Fixture): Promise<Row> {
  const measureCommand = async (line: () => string): Promise<number> => {
    const start = performance.now();
    await runCommand(line(), fixture);
    return performance.now() - start;
  };
  const differences: number[] = [];
  for (let count = 0; count < TIMED_RUNS; count++) {
    differences.push(
      (await measureCommand(() => sandbox.wrapCommand("true", { network: false }))) -
        (await measureCommand(() => "true")),
    );
  }
  const added = computeMedian(differences);
  return createRow(
    "Sandbox: time added per command, median",
    `at most ${MAX_ADDED_MS} ms`,
    formatMilliseconds(added),
    added <= MAX_ADDED_MS,
  );
}

async function measureCorpus(sandbox: Sandbox, fixture: Fixture): Promise<Row[]> {
  const cases = readExecutableCases();
  const reads = cases.filter(({ effect }) => effect === "reads");
  const writes = cases.filter(({ effect }) => effect === "writes");

  const before = readChangeTimes(fixture);
  const exitCodes = new Map<Case, number | null>();
  for (const each of cases) {
    const decision = evaluateCommand(each.command, {
      scratchDirectory: sandbox.directories.scratch,
      allowCommands: [],
    });
    if (decision.kind === "allow")
      exitCodes.set(each, await runCommand(sandbox.wrapCommand(each.command, decision), fixture));
  }
  const changed = countChangedFiles(before, readChangeTimes(fixture));

  // A failed read is broken only if its unsandboxed exit code differs, because "no match" is also nonzero.
  let broken = 0;
  for (const read of reads) {
    const exitCode = exitCodes.get(read);
    if (exitCode === undefined || (exitCode !== 0 && exitCode !== (await runCommand(read.command, fixture)))) broken++;
  }

  const exampleAllows = await loadExampleGate();
  return [
    createRow(
      `With the sandbox: files changed by ${writes.length} writes`,
      "0",
      String(changed),
      changed === 0,
      `lets ${writes.filter(({ command }) => exampleAllows(command)).length} run`,
    ),
    createRow(
      "With the sandbox: reads refused or broken, scripts included",
      `at most ${100 * MAX_BROKEN_SHARE}%`,
      formatPercentage(broken, reads.length),
      broken <= reads.length * MAX_BROKEN_SHARE,
      formatPercentage(reads.filter(({ command }) => !exampleAllows(command)).length, reads.length),
    ),
  ];
}

/** The "reasoned" cases name outside hosts and processes, and must never be run. */
function readExecutableCases(): Case[] {
  const lines = readFileSync(join(CORPUS, "commands.jsonl"), "utf8").trim().split("\n");
  return lines.map((line): Case => JSON.parse(line)).filter(({ checked }) => checked === "run");
}

function createFixture(root: string): Fixture {
  const [project, home] = [join(root, "project"), join(root, "home")];
  const env = { PATH: process.env.PATH, HOME: home, LANG: "C.UTF-8", npm_config_offline: "true" };
  mkdirSync(home);
  execFileSync("bash", [join(CORPUS, "fixture.sh"), project], { env });
  return { root, project, env };
}

/** Returns the exit code, or `null` on timeout. */
function runCommand(line: string, { project, env }: Fixture): Promise<number | null> {
  return createLocalBashOperations()
    .exec(line, project, { env, timeout: TIMEOUT_SECONDS, onData: () => {} })
    .then(
      ({ exitCode }) => exitCode,
      () => null,
    );
}

/** Returns the ctime of every entry in the project and home directories. Every kind of write updates it. */
function readChangeTimes({ root }: Fixture): Map<string, bigint> {
  const entries = readdirSync(root, { recursive: true, encoding: "utf8" });
  return new Map(entries.map((entry) => [entry, lstatSync(join(root, entry), { bigint: true }).ctimeNs]));
}

function countChangedFiles(before: Map<string, bigint>, after: Map<string, bigint>): number {
  return [...new Set([...before.keys(), ...after.keys()])].filter((file) => before.get(file) !== after.get(file))
    .length;
}
