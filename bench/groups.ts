import path from "node:path";
import { importBundled } from "../scripts/bundle/import-bundled.ts";
import type { Row } from "./measure.ts";

type Groups = Record<string, () => Promise<Row[]>>;

export const BUILTIN_GROUPS: Groups = {
  restore: async () => (await importBundled<typeof import("./restore.ts")>("bench/restore.ts")).measureRestore(),
  start: async () => (await import("./startup.ts")).measureStartup(),
  opening: async () => (await import("./opening.ts")).measureReviewOpening(),
  rendering: async () =>
    (await importBundled<typeof import("./rendering.ts")>("bench/rendering.ts")).measureRendering(),
  diff: async () => (await importBundled<typeof import("./diff.ts")>("bench/diff.ts")).measureDiff(),
  reverting: async () => (await import("./reverting.ts")).measureReverting(),
  undo: async () => (await import("./undo.ts")).measureUndo(),
  commit: async () => (await import("./commit.ts")).measureCommit(),
  "whole-plan": async () => (await import("./whole-plan.ts")).measureWholePlan(),
  revision: async () => (await import("./revision.ts")).measureRevision(),
  memory: async () => (await import("./memory.ts")).measureMemory(),
  recording: async () => (await import("./recording.ts")).measureRecording(),
  "long-build": async () => (await import("./long-build.ts")).measureLongBuild(),
  classifier: async () => (await import("./classifier.ts")).measureClassifier(),
  trials: async () => (await import("./trials.ts")).measureTrials(),
  sandbox: async () => (await import("./sandbox.ts")).measureSandbox(),
};

export const createDataGroups = (dataDirectory: string): Groups => ({
  "real-commands": async () =>
    (await import("./classifier.ts")).measureRealCommands(path.join(dataDirectory, "corpus")),
  "real-plans": async () => (await import("./plans.ts")).measurePlans(path.join(dataDirectory, "plans")),
});
