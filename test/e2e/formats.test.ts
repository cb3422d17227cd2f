// Continues sessions of earlier storage formats in a real Pi.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { createE2eFixture } from "../support/e2e-fixture.ts";
import { callPlanStep, callWrite } from "./model-script.ts";

/** Opens a copy of the session `fixture`, replacing its project path `/project` with the test's. */
function openSessionCopy({ pi, home, project }, fixture) {
  const text = readFileSync(`test/fixtures/sessions/${fixture}.jsonl`, "utf8");
  const moved = text.replaceAll('"/project', JSON.stringify(project.path).slice(0, -1));
  return () =>
    pi.rpc("--session", home.has("session.jsonl") ? home.resolve("session.jsonl") : home.write("session.jsonl", moved));
}

test("a build started in format 1 finishes, across a restart with both formats in the session file", async () => {
  const e2eFixture = await createE2eFixture();
  const { model, project } = e2eFixture;
  const start = openSessionCopy(e2eFixture, "format-1/half-built");

  const first = await start();
  expect(first.status).toContain("1/5");
  model.script([callWrite("src/links.js"), callPlanStep(2, "done")]);
  await first.runPrompt("/plan resume");
  await first.close();

  const rpc = await start();
  expect({ status: rpc.status, notices: rpc.notices }).toEqual({ status: expect.stringContaining("2/5"), notices: [] });
  model.script([callWrite("stray.txt"), callPlanStep(4, "done"), callPlanStep(5, "done")]);
  await rpc.runPrompt("/plan resume");

  expect(rpc.status).toBeUndefined();
  expect(rpc.notices.at(-1)).toMatch(/4\/5.*Already answers 410.*Changed but not planned:.*stray\.txt/s);
  expect(project.listFiles()).toEqual(["src/links.js", "stray.txt"]);
});

test("a review left open in format 1 is approved with its unsent comments", async () => {
  const e2eFixture = await createE2eFixture();
  const { plans } = JSON.parse(readFileSync("test/fixtures/sessions/format-1/unsent-comments.json", "utf8"));
  const { comments } = plans[0].versions.at(-1);
  const rpc = await openSessionCopy(e2eFixture, "format-1/unsent-comments")();
  e2eFixture.model.script(callWrite());

  await rpc.prompt("/plan review");
  (await rpc.waitForConfirm()).answer(true);
  await rpc.waitUntilSettled();

  expect(e2eFixture.model.context).toContain(`Comment: ${comments[0].text}`);
  expect(e2eFixture.project.listFiles()).toEqual(["hello.txt"]);
});

test("a session of format 2 opens, and its build continues without snapshot manifests", async () => {
  const e2eFixture = await createE2eFixture({ files: { "ibis.txt": "fish\n" } });
  const rpc = await openSessionCopy(e2eFixture, "format-2/amended-and-undone")();
  expect({ status: rpc.status, notices: rpc.notices }).toEqual({ status: expect.stringContaining("1/2"), notices: [] });

  await rpc.prompt("/plan dashboard");
  expect(rpc.notices.at(-1)).toMatch(
    /Why herons\?.*endangered.*amendment.*Which food\? → Fish.*node --print.*write hello/s,
  );
  e2eFixture.model.script(callPlanStep(2, "done"));
  await rpc.runPrompt("/plan resume");

  expect(rpc.notices.at(-1)).toContain("grep -q fish ibis.txt: passed");
});
