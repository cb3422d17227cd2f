import { spawnSync } from "node:child_process";
import { readdirSync, renameSync, utimesSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { expect, test } from "vitest";
import { replayJournal } from "../../src/core/persistence/replay.ts";
import { resolveSessionOwnership } from "../../src/core/persistence/session-ownership.ts";
import { getBuildId, getPlanHistory } from "../../src/core/state/history.ts";
import { encodeEvent, parseBuildHistory } from "../../src/core/state/journal.ts";
import { getCurrentProcess, isProcessAlive } from "../../src/fs/processes.ts";
import { BuildStore } from "../../src/storage/build-store.ts";
import { getBuildsDirectory, pruneBuilds } from "../../src/storage/prune-builds.ts";
import { buildSession } from "../../stories/session-builder.ts";
import { createPlanText } from "../core/state/support.ts";
import { createTestDirectory } from "../support/cleanup.ts";

const createPartialBuild = () =>
  buildSession().enter().submit(createPlanText("One", "Two")).approve().write("a.txt").step(1, "done");
const encodeEvents = ({ events }) => events.map((event, index) => encodeEvent(event, index));

test("a project's builds are found after it has moved, and by no other project", () => {
  const root = createTestDirectory();
  const { path: agent } = root.createSubdirectory("agent");
  const directory = new BuildStore(agent, root.createSubdirectory("project").path).getBuildDirectory("a build");
  directory.writeHistory(encodeEvents(createPartialBuild()), 0);
  renameSync(root.resolve("project"), root.resolve("moved"));

  const moved = new BuildStore(agent, root.resolve("moved"));
  expect([moved.listBuilds()[0].directory.path, moved.getBuildDirectory("a build").path]).toEqual([
    directory.path,
    directory.path,
  ]);
  expect(new BuildStore(agent, root.createSubdirectory("other").path).listBuilds()).toEqual([]);
});

test("an expired build is never listed during pruning, and remnants of interrupted pruning are removed", async () => {
  const root = createTestDirectory();
  const { path: agent } = root.createSubdirectory("agent");
  const builds = new BuildStore(agent, root.createSubdirectory("project").path);
  const directory = builds.getBuildDirectory("a build");
  directory.writeHistory(encodeEvents(createPartialBuild()), 0);
  utimesSync(directory.path, 0, 0);
  root.write("agent/pi-plan/builds/expired-1/card.json", "");

  const pruning = pruneBuilds(agent).then(() => "pruned");
  do expect(builds.listBuilds()).toEqual([]);
  while (!(await Promise.race([pruning, setImmediate()])));
  expect(readdirSync(getBuildsDirectory(agent))).toEqual([]);
});

test("a build's history is valid without the events of the plan that suspended it", () => {
  const session = createPartialBuild().enter("another").add({ type: "left" }).add({ type: "resumed" }, "plan-1");
  session.step(2, "started");
  expect(parseBuildHistory(getPlanHistory(encodeEvents(session), "plan-1")).plan.build).toEqual(session.plan.build);
});

test("a build that is adopted repeatedly keeps its id and one flat history", () => {
  const first = encodeEvents(createPartialBuild());
  const second = buildSession().add({ type: "adopted", history: first }, "plan-1").step(2, "done");
  const adoptedHistory = getPlanHistory(encodeEvents(second), "plan-1");
  expect([getBuildId(adoptedHistory), adoptedHistory.length]).toEqual([getBuildId(first), first.length + 1]);
  expect(parseBuildHistory(adoptedHistory).plan.phase).toBe("finished");
});

test("an adoption never disables the gate, and a corrupt adoption is unreadable", async () => {
  const adoption = { type: "adopted", history: encodeEvents(createPartialBuild()) };
  expect(() => buildSession().enter().add(adoption, "plan-1")).toThrow("is not valid in the current plan state");
  const data = encodeEvent({ ...adoption, planId: "plan-1", history: [...adoption.history, { type: "stepped" }] }, 0);
  expect((await replayJournal([{ type: "custom", customType: "pi-plan", data }])).unreadable).toBe("damaged");
});

test.each([
  ["the owner", { session: "a" }, false, "own"],
  ["the owner, open in two processes", { session: "a" }, true, "lost"],
  ["a fork of the owner", { session: "new", parent: "a.jsonl" }, false, "inherited"],
  ["a fork of a running owner", { session: "new", parent: "a.jsonl" }, true, "lost"],
  ["a fork that is a former owner", { session: "old", parent: "a.jsonl" }, false, "lost"],
  ["a fork of a former owner", { session: "new", parent: "old.jsonl" }, false, "lost"],
])("ownership is resolved for %s", (_, candidate, isInUse, expected) => {
  const holder = { session: "a", file: "a.jsonl" };
  expect(resolveSessionOwnership(candidate, { holder, former: ["old"], isInUse })).toBe(expected);
});

test("isProcessAlive is false for a reused pid and for an exited process", () => {
  const { pid: exitedPid } = spawnSync(process.execPath, ["--version"]);
  const identities = [
    getCurrentProcess(),
    { pid: process.ppid, started: "1" },
    { ...getCurrentProcess(), pid: exitedPid },
  ];
  expect(identities.map(isProcessAlive)).toEqual([true, false, false]);
});
