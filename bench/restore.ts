import { BUILD_METADATA_VERSION } from "../src/core/persistence/build-metadata.ts";
import { replayJournal } from "../src/core/persistence/replay.ts";
import { JOURNAL_ENTRY_TYPE, type JournalEntry } from "../src/core/state/entries.ts";
import { encodeEvent } from "../src/core/state/journal.ts";
import { findUnfinishedBuild } from "../src/pi/persistence/find-builds.ts";
import { BuildStore } from "../src/storage/build-store.ts";
import { buildSession, type SessionBuilder } from "../stories/session-builder.ts";
import { Directory } from "../test/support/directory.ts";
import { computeMedian, createRow, formatMilliseconds, type Row } from "./measure.ts";
import { createPlan, getStepFile } from "./sample-plans.ts";

const ROUNDS = 25;

/** Creates `plans` plans of 50 events each: blocked calls, two versions, a comment, and a build of 15 steps. */
export function createLongSession(plans: number): SessionBuilder {
  const session = buildSession();
  for (let plan = 0; plan < plans; plan++) {
    session.enter(`Task ${plan}`);
    for (let call = 0; call < 3; call++) session.add({ type: "blocked", call: `write file-${call}` });
    session.submit(createPlan(14)).comment("handler 3", "Why?").reject("One more").submit(createPlan(15)).approve();
    for (let step = 1; step <= 15; step++) {
      session.step(step, "started").step(step, "done");
      if (step <= 9) session.write(getStepFile(step));
    }
    session.add({ type: "checked", results: [{ command: "test", outcome: "passed" }] }).add({ type: "closed" });
  }
  return session;
}

function createStoredBranch(plans: number): JournalEntry[] {
  const entries = createLongSession(plans).events.map((event) => ({
    type: "custom",
    customType: JOURNAL_ENTRY_TYPE,
    data: encodeEvent(event, 0),
  }));
  return JSON.parse(JSON.stringify(entries));
}

async function measureRestoreTime(branch: JournalEntry[]): Promise<number> {
  const startTime = performance.now();
  await replayJournal(branch);
  return performance.now() - startTime;
}

/** The search does not delay Pi's startup, but it blocks input while it runs. */
async function measureBuildSearchTime(projects: number, buildsEach: number): Promise<number> {
  const root = Directory.createTemporary();
  const createBuildStore = (project: number): BuildStore =>
    new BuildStore(root.path, root.createSubdirectory(`${project}`).path);
  const metadata = { v: BUILD_METADATA_VERSION, holder: { session: "" }, former: [] as string[], events: 0 } as const;
  try {
    for (let build = 0; build < projects * buildsEach; build++) {
      const directory = createBuildStore(build % projects).getBuildDirectory(`${build}`);
      directory.writeHistory([], 0);
      directory.writeMetadata({ ...metadata, at: build, title: "A plan", done: 1, total: 2, unfinished: true });
    }
    const startTime = performance.now();
    const found = await findUnfinishedBuild({ builds: createBuildStore(0), getOtherOwnerPid: () => undefined });
    if (!found?.progress) throw new Error("No unfinished build was found.");
    return performance.now() - startTime;
  } finally {
    root.remove();
  }
}

export async function measureRestore(): Promise<Row[]> {
  const [branch, longer] = [createStoredBranch(200), createStoredBranch(800)];
  // Collects the setup's garbage, which Pi would not have.
  globalThis.gc?.();
  // Pi restores once per process, so the cold run is the relevant one.
  const first = await measureRestoreTime(branch);
  // Measures both sizes in each round, so that a load spike does not distort their ratio.
  const ratios: number[] = [];
  while (ratios.length < ROUNDS) ratios.push((await measureRestoreTime(longer)) / (await measureRestoreTime(branch)));
  const growth = computeMedian(ratios);
  const searchTime = await measureBuildSearchTime(20, 50);
  return [
    createRow(
      `Restoring 200 plans, ${branch.length.toLocaleString("en")} events`,
      "under 50 ms",
      formatMilliseconds(first),
      first < 50,
    ),
    createRow("The same for four times as many", "linear: under 6x", `${growth.toFixed(1)}x`, growth < 6),
    createRow(
      "Finding an unfinished build among 1,000, of which 50 are this project's",
      "16 ms",
      formatMilliseconds(searchTime),
      searchTime <= 16,
    ),
  ];
}
