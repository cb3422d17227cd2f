// Runs random sequences of user, model and system actions, and checks the invariants after each one.
import * as fc from "fast-check";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { MODEL_ACTIONS, SYSTEM_ACTIONS, USER_ACTIONS } from "./actions.ts";
import { LifecycleModel } from "./lifecycle-model.ts";

// Snapshots are tested elsewhere. In this mock every write creates a new file, and there is no disk I/O.
vi.mock("../../src/snapshots/index.ts", () => {
  const CREATED_FILE = { kind: "content", id: "0".repeat(40), mode: "100644" };
  const seen = new Set();
  const snapshots = {
    scope: {
      root: "/project",
      fullyRecordedDirectory: "",
      toRecordedPath: (file) => file.replace("/project/", ""),
      toDisplayPath: String,
    },
    store: { name: "v2-0", markUsed() {} },
    inFlightRecord: { findInterruptedCalls: () => [], write() {}, remove() {}, stopWatchdog() {} },
    enqueue: async (work) => work(),
    takeSnapshot: async () => ({ repositories: new Map([["", {}]]), unseen: new Map() }),
    saveSnapshot: async () => "same",
    findChanges: async () => ({ changes: [] }),
    readFileSync: (path) => ({ state: seen.delete(path) ? CREATED_FILE : seen.add(path) && { kind: "absent" } }),
    readStates: async (paths) => new Map(paths.map((path) => [path, CREATED_FILE])),
    findMissingBlobs: async () => new Set(),
    addDirectoryMetadata: (operation) => operation,
    writeChanges: async () => ({ failed: [], identityLosses: [] }),
  };
  // Every other method resolves to an empty array.
  const service = new Proxy(snapshots, {
    get: (target, name) => target[name] ?? (name === "then" ? undefined : async () => []),
  });
  return { SnapshotService: { open: async () => service } };
});

vi.mock("../../src/pi/persistence/build-persister.ts", () => ({
  BuildPersister: class {
    builds = { listBuilds: () => [] };
    persistBuild() {}
    claimBuild() {}
    releaseBuild() {}
    markUsed() {}
  },
}));

const ACTIONS = { ...USER_ACTIONS, ...MODEL_ACTIONS, ...SYSTEM_ACTIONS };

/** Sequences start with a fixed prefix, because uniform sampling would rarely reach a build or an amendment. */
const BUILD = ["enter", "submit", "yes"];
const PREFIXES = [
  [],
  ["enter"],
  ["enter", "submit"],
  BUILD,
  [...BUILD, "submit"],
  [...BUILD, "stop"],
  [...BUILD, "write", "yes", "stop", "undo"],
  ["enter", "submit", "say", "timer"],
  [...BUILD, "stop", "enter", "stop", "exit", "resume"],
];
const FREQUENT_ACTIONS = ["enter", "submit", "submit", "yes", "yes", "stop", "review", "resume", "undo"];

/** The test fails unless the generated sequences reach each of these scenarios. */
const REQUIRED_SCENARIOS = [
  ...["enter while off", "enter while building", "submit while building"],
  ...["approve while planning", "approve while amending", "resume while off", "resume while amending"],
  ...["exit while planning", "exit while building", "exit while amending"],
]
  .flatMap((transition) => [transition, `${transition}, unsaved`])
  .concat(
    "yes to Allow",
    "yes to Which",
    "yes to Change",
    "yes to Undo",
    "a task withdrawn",
    "a countdown with a pending message",
  );

beforeEach(async () => {
  // Preload the lazily imported modules, so that no event waits for disk I/O.
  await Promise.all([
    import("../../src/core/gate/tool-policy.ts"),
    import("../../src/core/operations/write-set.ts"),
    import("../../src/pi/plan-mode.ts"),
  ]);
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  vi.stubEnv("PI_PLAN_AUTO_SUBMIT", "0");
}, 120_000);
afterEach(() => vi.useRealTimers());

async function runSequence(events, recordScenario) {
  const model = new LifecycleModel(recordScenario);
  await SYSTEM_ACTIONS.restart(model);
  for (const [name, choice, isDiskFull] of events) {
    model.pi.isDiskFull = isDiskFull;
    await ACTIONS[name](model, choice);
    await model.pi.waitUntilIdle();
    model.history.push({ length: model.pi.branch.length, expected: model.expected });
    await model.checkInvariants();
  }
}

test("the four invariants hold after every event of any sequence", async () => {
  const isDiskFull = fc.nat(6).map((roll) => roll === 6);
  const event = fc.tuple(fc.constantFrom(...Object.keys(ACTIONS), ...FREQUENT_ACTIONS), fc.nat(11), isDiskFull);
  const reached = new Set();
  const property = fc.asyncProperty(
    fc.constantFrom(...PREFIXES),
    fc.nat(2),
    isDiskFull,
    fc.array(event, { maxLength: 40, size: "max" }),
    (prefix, choice, endsUnsaved, events) => {
      const first = prefix.map((name, index) => [name, choice, endsUnsaved && index === prefix.length - 1]);
      return runSequence([...first, ...events], (scenario) => reached.add(scenario));
    },
  );

  await fc.assert(property, { seed: 6, numRuns: 250, plugins: [fc.unbiased()] });

  expect(REQUIRED_SCENARIOS.filter((scenario) => !reached.has(scenario))).toEqual([]);
}, 120_000);
