import { expect, test } from "vitest";
import { createE2eFixture } from "../support/e2e-fixture.ts";
import { callBash, callEnterPlanMode, TASK } from "./model-script.ts";

test("an invalid value and an unknown key get one notice each, and the other settings apply", async () => {
  const plan = { scope: "strict", colour: "red", modelCanEnter: false, sandbox: "off" };
  const { pi, model } = await createE2eFixture({ settings: { plan } });
  const rpc = await pi.rpc();
  model.script(callEnterPlanMode());

  await rpc.runPrompt(TASK);
  await rpc.runPrompt(`/plan ${TASK}`);

  expect(rpc.notices).toEqual([expect.stringContaining("plan.scope"), expect.stringContaining("plan.colour")]);
  expect(rpc.results).toMatchObject([{ details: { entered: false, reason: "left-to-the-user" } }]);
  expect(rpc.status).toContain("read-only");
});

test("every notice about the settings stays on screen in the terminal", async () => {
  const { pi } = await createE2eFixture({ settings: { plan: { scope: "strict", shortcut: "p" } } });

  const terminal = await pi.terminal();

  await terminal.waitForText(/plan\.scope.*plan\.shortcut/s);
});

test.for([
  ["--approve", false],
  ["--no-approve", true],
] as const)("a project's settings widen the gate only when it is trusted: %s", async ([trust, isError]) => {
  const files = {
    ".pi/settings.json": JSON.stringify({ plan: { allowCommands: ["sh version.sh"] } }),
    "version.sh": "",
  };
  const { pi, model } = await createE2eFixture({ files, settings: { plan: { sandbox: "off" } } });
  const rpc = await pi.rpc(trust);
  model.script(callBash("sh version.sh"));

  await rpc.runPrompt(`/plan ${TASK}`);

  expect(rpc.results).toMatchObject([{ isError }]);
});

test("a shortcut that Pi reserves is reported, and the default works", async () => {
  const { pi } = await createE2eFixture({ settings: { plan: { shortcut: "ctrl+p" } } });
  const terminal = await pi.terminal();
  await terminal.waitForText("plan.shortcut is ctrl+p");

  terminal.press("ctrl+alt+p");

  await terminal.waitForText("read-only");
});
