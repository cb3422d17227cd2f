import { existsSync, readdirSync, rmSync, utimesSync } from "node:fs";
import { expect, test } from "vitest";
import { createE2eFixture, type E2eFixture } from "../support/e2e-fixture.ts";
import {
  callRevisePlan,
  callStepDone,
  callWriteFile,
  confirmRestore,
  createPlanText,
  readProjectContents,
  runBuild,
  runCommand,
} from "./build-helpers.ts";
import { createCompanionExtension } from "./companion-extensions.ts";
import { callPlanStep, createDeferredReply } from "./model-script.ts";

const PLAN = `${createPlanText("Add a", "Add b")}\nMind the kingfisher.\n`;
const STEP_1 = [callWriteFile("a.txt", "heron\n"), callStepDone(1)];
const STEP_2 = [callWriteFile("b.txt", "egret\n"), callStepDone(2)];

/** Starts a build and finishes one of its two steps. Its Pi keeps running. */
async function startUnfinishedBuild(options = {}) {
  const fixture = await createE2eFixture(options);
  const first = await runBuild(fixture, PLAN, STEP_1);
  const { sessionFile } = (await first.send({ type: "get_state" })) as { sessionFile: string };
  return { ...fixture, first, sessionFile };
}

const findPersistedBuilds = ({ agent }: E2eFixture) =>
  agent.createSubdirectory(`pi-plan/builds/${readdirSync(agent.resolve("pi-plan/builds"))[0]}`);
const waitForNotice = (rpc, text) => rpc.waitUntil(text, () => rpc.notices.find((notice) => notice.includes(text)));

test("a new session adopts a build, and the former owner adopts it back in its current state", async () => {
  const { pi, model, project, first, sessionFile } = await startUnfinishedBuild();
  await first.kill();
  project.write("mine.txt", "overnight\n");

  const second = await pi.rpc();
  expect(await waitForNotice(second, "Unfinished")).toMatch(
    /^Unfinished build: “.+” \(1\/2 steps\)\. Run \/plan resume to continue\.$/,
  );
  expect(second.status).toBeUndefined();
  for (const command of ["diff", "undo", "check"])
    expect(await runCommand(second, `/plan ${command}`)).toMatch(
      /This session has no build.*\/plan resume to continue/,
    );
  model.script(STEP_2);
  await second.runPrompt("/plan resume");
  expect(model.context).toMatch(/the user's own changes.*kingfisher.*step 1 done/s);
  expect(second.getUiRequests("confirm")).toEqual([]);
  expect(await runCommand(second, "/plan diff")).toMatch(/\+heron.*\+egret/s);
  await second.close();

  const again = await pi.rpc("--session", sessionFile);
  await waitForNotice(again, "Another session has adopted");
  expect(again.status).toBeUndefined();
  expect(await runCommand(again, "/plan undo")).toContain("/plan resume to continue it here");
  const requests = model.requests.length;
  await again.prompt("/plan resume");
  await confirmRestore(again, "/plan undo");
  expect([model.requests.length, readProjectContents(project)]).toEqual([requests, { "mine.txt": "overnight\n" }]);
});

test("a build is not adopted from a running Pi, and only one of two concurrent adoptions succeeds", async () => {
  const { pi, model, first, sessionFile } = await startUnfinishedBuild();
  const candidates = await Promise.all([pi.rpc(), pi.rpc()]);
  await waitForNotice(candidates[0], "It is open in another Pi");
  expect(await runCommand(candidates[0], "/plan resume")).toMatch(/open in another Pi \(process \d+\)/);
  const twin = await pi.rpc("--session", sessionFile);
  expect(await runCommand(twin, "/plan resume")).toContain("open in another Pi");
  await Promise.all([twin.close(), first.close()]);

  const reopened = await pi.rpc("--session", sessionFile);
  expect(reopened.status).toContain("1/2");
  await reopened.close();

  const reply = createDeferredReply();
  model.script(reply.turn);
  const answers = await Promise.all(candidates.map((rpc) => runCommand(rpc, "/plan resume")));
  expect(answers.toSorted()).toEqual(["Resuming the build from step 2.", expect.stringContaining("another Pi")]);
  expect(candidates.filter(({ status }) => status)).toHaveLength(1);
  reply.resolve("Later.");
});

test("a Pi stops tracking a build that is adopted by a session that cannot detect its process", async () => {
  const fixture = await startUnfinishedBuild();
  const { model, first } = fixture;
  const kept = findPersistedBuilds(fixture);
  const metadata = JSON.stringify({ ...JSON.parse(kept.read("card.json")), holder: { session: "in a container" } });
  kept.write("card.json", metadata);
  model.script(callPlanStep(2, "started"));
  await first.runPrompt("Go on");
  await waitForNotice(first, "Another session has adopted");
  expect([first.status, kept.read("card.json")]).toEqual([undefined, metadata]);
  expect(model.context).toContain("do not call plan_step");
});

test("a crash during an adoption loses no data", async () => {
  const dies = createCompanionExtension(
    `pi.events.on("pi-plan:state", ({ cause }) => cause === "adopted" && process.kill(process.pid, "SIGKILL"));`,
  );
  const fixture = await startUnfinishedBuild();
  const { pi, model, project, first } = fixture;
  await first.close();
  await expect((await pi.rpc("-e", dies)).prompt("/plan resume")).rejects.toThrow("exited");
  expect(findPersistedBuilds(fixture).has("lock")).toBe(true);

  const third = await pi.rpc();
  model.script(STEP_2);
  await third.runPrompt("/plan resume");
  await confirmRestore(third, "/plan undo");
  expect(readProjectContents(project)).toEqual({});
});

test("an unreadable persisted build is reported and not modified, and its session continues", async () => {
  const fixture = await startUnfinishedBuild();
  const { pi, model, first, sessionFile } = fixture;
  await first.close();
  const kept = findPersistedBuilds(fixture);
  const [metadata, history] = [kept.read("card.json"), kept.read("history.ndjson")];
  const rpc = await pi.rpc();
  const requests = model.requests.length;

  for (const [file, text, message] of [
    ["card.json", metadata.replace('"v":1', '"v":2'), "newer pi-plan"],
    ["history.ndjson", history.replace(/"v":\d+/, '"v":99'), "newer pi-plan"],
    ["history.ndjson", history.replace(/.*\n$/, ""), "is damaged"],
    ["history.ndjson", history.replace('"approved"', '"approvd"'), "is damaged"],
  ]) {
    kept.write("card.json", metadata);
    kept.write(file, text);
    expect(await runCommand(rpc, "/plan resume")).toContain(message);
    expect([kept.read(file), rpc.status, model.requests.length]).toEqual([text, undefined, requests]);
  }

  const original = await pi.rpc("--session", sessionFile);
  expect(original.status).toContain("1/2");
  await original.close();
  kept.write("card.json", "");
  kept.write("history.ndjson", `${kept.read("history.ndjson")}{"v":3,"at":`);
  await rpc.runPrompt("/plan resume");
  expect(rpc.status).toContain("1/2");
});

test("a build is pruned after 30 days, and one whose snapshots are missing reports that", async () => {
  const fixture = await startUnfinishedBuild();
  const { pi, agent, first, sessionFile } = fixture;
  await first.close();
  const { path } = findPersistedBuilds(fixture);
  const expiredTime = new Date(Date.now() - 31 * 24 * 60 * 60 * 1000);
  utimesSync(path, expiredTime, expiredTime);

  const rpc = await pi.rpc();
  expect(await runCommand(rpc, "/plan resume")).toContain("no unfinished build from the last 30 days");
  await rpc.waitUntil("the pruning", () => !existsSync(path));

  await (await pi.rpc("--session", sessionFile)).close();
  rmSync(agent.resolve("pi-plan/checkpoints"), { recursive: true });
  await rpc.runPrompt("/plan resume");
  await waitForNotice(rpc, "build's snapshots have been removed");
  expect(rpc.status).toContain("1/2");
});

test("a clone adopts the build, and so does a fork from an earlier entry", async () => {
  const { pi, model, project, first, sessionFile } = await startUnfinishedBuild();
  model.script([callPlanStep(2, "started"), callWriteFile("b.txt", "egret\n")]);
  await first.runPrompt("Go on");
  await first.send({ type: "clone" });
  expect(first.status).toContain("1/2");
  const { messages } = (await first.send({ type: "get_fork_messages" })) as { messages: { entryId: string }[] };
  await first.send({ type: "fork", entryId: messages[1].entryId });
  expect(first.status).toContain("1/2");
  await first.close();

  const parent = await pi.rpc("--session", sessionFile);
  await waitForNotice(parent, "Another session has adopted");
  await parent.runPrompt("/plan resume");
  await confirmRestore(parent, "/plan undo");
  expect(readProjectContents(project)).toEqual({});
});

test("an amendment does not call a file unopened that the build wrote in an earlier session", async () => {
  const fixture = await createE2eFixture();
  fixture.project.write("b.txt", "old\n");
  const plan = createPlanText("Add a\n   Files: `a.txt` (new)", "Change b\n   Files: `b.txt`");
  await (await runBuild(fixture, plan, STEP_1)).close();

  const second = await fixture.pi.rpc();
  fixture.model.script(callRevisePlan("Change b", "Rewrite b"));
  await second.prompt("/plan resume");
  expect((await second.waitForConfirm()).message).toContain("Files: a.txt, b.txt (never opened by the model)");
});

test("a session that loses ownership of a build while amending it stays in plan mode", async () => {
  const { pi, model, project, first, sessionFile } = await startUnfinishedBuild();
  model.script(callRevisePlan("Add b", "Add c"));
  await first.prompt("Amend it");
  await first.waitForConfirm();
  await first.kill();

  const second = await pi.rpc();
  await second.runPrompt("/plan resume");
  expect(second.status).toContain("building");
  expect(model.context).not.toContain("Add c");

  const formerOwner = await pi.rpc("--session", sessionFile);
  model.script(callWriteFile("c.txt", ""));
  await formerOwner.runPrompt("Go on");
  expect([formerOwner.status, project.has("c.txt")]).toEqual([expect.stringContaining("read-only"), false]);
});

test("in the terminal a new session names the unfinished build, and Enter in the list resumes it", async () => {
  const { pi, model, project, first } = await startUnfinishedBuild();
  await first.close();
  const terminal = await pi.terminal({ columns: 80, rows: 24 });
  await terminal.waitForText("Unfinished build: “Birds” (1/2 steps)");
  model.script(STEP_2);
  terminal.submit("/plan list");
  await terminal.waitForText("unfinished · 1/2");
  await terminal.pressUntil("enter", () => !terminal.hasText("Enter resume"));
  await terminal.waitForText("Plan finished");
  expect(project.has("b.txt")).toBe(true);
});

test("a closed build gets no startup notice, and its summary is shown", async () => {
  const { pi, first } = await startUnfinishedBuild();
  await first.prompt("/plan exit");
  expect(first.notices.at(-2)).toMatch(/Not verified.*\nBuild ended.*\nSteps done: 1\/2.*a\.txt/s);
  await first.close();
  const second = await pi.rpc();
  expect(await runCommand(second, "/plan resume")).toContain("nothing to resume");
  expect(second.notices).toHaveLength(1);
});

test("the model is notified of an undo after a restart, and in a later session", async () => {
  const { pi, model, first } = await startUnfinishedBuild();
  await confirmRestore(first, "/plan undo a.txt");
  await first.kill();
  await pi.print("-c", "Continue");
  expect(model.context).toMatch(/The user undid .*a\.txt/);
  await (await pi.rpc()).runPrompt("/plan resume");
  expect(model.context).toContain("- Undid the changes in a.txt");
});
