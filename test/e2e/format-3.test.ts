/**
 * Continues sessions and persisted builds of format 3 in a real Pi.
 * @module-tag posix
 */
import { expect, test } from "vitest";
import { Directory } from "../support/directory.ts";
import { createE2eFixture } from "../support/e2e-fixture.ts";
import {
  extractDiffLines,
  extractFixture,
  readExpected,
  readProjectFiles,
  readSessionText,
} from "../support/format-3.ts";
import { callStepDone, callWriteFile, confirmRestore, runCommand } from "./build-helpers.ts";
import { createCompanionExtension } from "./companion-extensions.ts";

const LAST_STEP = [callWriteFile("test/new.sh", "grep -q first list.txt\n"), callStepDone(3)];

async function setUpFixture(name: string) {
  const listener = createCompanionExtension(`
    const fs = await import("node:fs");
    pi.events.on("pi-plan:state", (state) => fs.writeFileSync(process.env.HOME + "/state.json", JSON.stringify(state)));`);
  const expected = readExpected(name);
  const fixture = await createE2eFixture({ extensions: [listener], settings: { plan: { sandbox: "off" } } });
  const { pi, project, home } = fixture;
  extractFixture(name, new Directory(project.resolve("..")));
  // Only the header's `cwd` is replaced: Pi requires it to exist, and the events keep the original path.
  const sessionText = readSessionText(name).replace(JSON.stringify(expected.madeIn), JSON.stringify(project.path));
  return {
    ...fixture,
    expected,
    openSession: () => pi.rpc("--session", home.write("session.jsonl", sessionText)),
    readState: () => JSON.parse(home.read("state.json")),
  };
}

test("a verified build keeps its verdict and diff, and can be undone and redone", async () => {
  const { project, expected, openSession, readState } = await setUpFixture("verified");
  const rpc = await openSession();
  expect(extractDiffLines(await runCommand(rpc, "/plan diff"))).toBe(expected.opened.diff);
  expect(readState()).toMatchObject({ gated: false, verdict: "verified", steps: { done: 3, total: 3 } });

  for (const { command, files } of expected.sequences[0]) {
    await confirmRestore(rpc, `/plan ${command}`);
    expect(readProjectFiles(project)).toEqual(files);
  }
  expect(readState()).toMatchObject({ cause: "redone", verdict: "verified" });
});

test.each(["its own", "a new"])("an unfinished build is finished in %s session, and fully undone", async (session) => {
  const { pi, model, project, expected, openSession, readState } = await setUpFixture("half-built");
  const rpc = await (session === "a new" ? pi.rpc() : openSession());
  model.script(LAST_STEP);
  await rpc.runPrompt("/plan resume");
  expect(readState()).toMatchObject({ phase: "closed", steps: { done: 3, total: 3 }, checks: [{ outcome: "passed" }] });

  await confirmRestore(rpc, "/plan undo");
  expect(readProjectFiles(project)).toEqual(expected.sequences[0][0].files);
});

test("the changes of a command during which Pi was killed are recovered, and can be undone", async () => {
  const { project, expected, openSession } = await setUpFixture("killed-in-command");
  const rpc = await openSession();
  expect(extractDiffLines(await runCommand(rpc, "/plan diff"))).toBe(expected.opened.diff);

  await confirmRestore(rpc, "/plan undo");
  expect(readProjectFiles(project)).toEqual(expected.sequences[0][0].files);
});

test("a session in plan mode still blocks writes, and keeps its planning model", async () => {
  const { model, project, agent, expected, openSession, readState } = await setUpFixture("planning");
  agent.write("settings.json", JSON.stringify({ ...JSON.parse(agent.read("settings.json")), plan: expected.settings }));
  const rpc = await openSession();
  model.script(callWriteFile("a.txt", "early\n"));
  await rpc.runPrompt("Write the file now");

  expect(readState()).toMatchObject({ gated: true, phase: "planning", version: 2 });
  expect(model.requests[0].model).toBe("other");
  expect(readProjectFiles(project)).toEqual(expected.opened.files);
});
