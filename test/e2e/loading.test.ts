import { cpSync, renameSync, rmSync } from "node:fs";
import path from "node:path";
import { expect, inject, test } from "vitest";
import { createTestDirectory } from "../support/cleanup.ts";
import { callTool, createE2eFixture } from "../support/e2e-fixture.ts";
import { createCompanionExtension, createSessionCommandsExtension } from "./companion-extensions.ts";

const write = callTool("write", { path: "hello.txt", content: "Hello" });

/** Creates a fixture with a copy of the bundle, which the test may corrupt. */
async function createFixtureWithCopy({ extensions = [], env = {} } = {}) {
  const copy = createTestDirectory();
  cpSync(path.dirname(inject("extension")), copy.path, { recursive: true });
  const main = `dist/${JSON.parse(copy.read("dist/manifest.json")).main}`;
  const e2eFixture = await createE2eFixture({
    loadPlan: false,
    env,
    extensions: [copy.resolve("index.ts"), ...extensions],
  });
  return { ...e2eFixture, copy, main };
}

const CORRUPTIONS = {
  "no build": ({ copy }) => rmSync(copy.resolve("dist"), { recursive: true }),
  "a missing chunk": ({ copy, main }) => rmSync(copy.resolve(main)),
  "a chunk that is cut off": ({ copy, main }) => copy.write(main, "half a download {"),
  "an empty chunk": ({ copy, main }) => copy.write(main, ""),
};

test.for(Object.keys(CORRUPTIONS))(
  "with %s, a plan-only run reports the error and fails without a model request",
  async (damage) => {
    const e2eFixture = await createFixtureWithCopy({ env: { PI_PLAN_NONINTERACTIVE: "1" } });
    CORRUPTIONS[damage](e2eFixture);

    const outcome = await e2eFixture.pi.print("Add a greeting");

    expect(outcome).toEqual({
      code: 1,
      stdout: "",
      stderr: expect.stringMatching(/^pi-plan could not load.*build.*\n$/),
    });
    expect(e2eFixture.model.requests).toEqual([]);
  },
);

test("without a bundle, --plan reports the cause", async () => {
  const e2eFixture = await createFixtureWithCopy();
  CORRUPTIONS["no build"](e2eFixture);

  expect(await e2eFixture.pi.print("--plan", "Add a greeting")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("has not been built"),
  });
});

test("without a bundle, the terminal shows the error and keeps the typed text", async () => {
  const e2eFixture = await createFixtureWithCopy();
  CORRUPTIONS["no build"](e2eFixture);
  const terminal = await e2eFixture.pi.terminal();

  terminal.submit("/plan Add a greeting");

  await terminal.waitForText(/could not load.*could not load.*\/plan Add a greeting/s);
  expect(e2eFixture.model.requests).toEqual([]);
});

test("a reload without the bundle keeps writes blocked, and a reload with it continues planning", async () => {
  const nudge = createCompanionExtension(`pi.registerCommand("nudge", {
    handler: () => pi.sendMessage({ customType: "nudge", content: "Go on" }, { triggerTurn: true }),
  });`);
  const { pi, model, project, copy } = await createFixtureWithCopy({
    extensions: [createSessionCommandsExtension(), nudge],
  });
  const rpc = await pi.rpc();
  await rpc.runPrompt("/plan Add a greeting");

  renameSync(copy.resolve("dist"), copy.resolve("away"));
  await rpc.prompt("/restart");
  model.script(write);
  await rpc.runPrompt("/nudge");
  expect(model.context).toContain("pi-plan could not load");

  renameSync(copy.resolve("away"), copy.resolve("dist"));
  await rpc.prompt("/restart");
  model.script(write);
  await rpc.runPrompt("Go on");

  expect(model.requests).toHaveLength(5);
  expect(project.listFiles()).toEqual([]);
});

/** Removes every chunk that the main chunk does not import statically. */
const removeLazyChunks = ({ copy, main }) => {
  const needed = new Set([main]);
  for (const file of needed)
    for (const [, name] of copy.read(file).matchAll(/\b(?:import|from)\s*"\.\/([^"]+)"/g)) needed.add(`dist/${name}`);
  for (const file of copy.listFiles()) if (file.endsWith(".mjs") && !needed.has(file)) rmSync(copy.resolve(file));
};

test("a run that never plans needs only the main chunk, even when it calls tools", async () => {
  const e2eFixture = await createFixtureWithCopy();
  removeLazyChunks(e2eFixture);
  e2eFixture.model.script(write);

  expect(await e2eFixture.pi.print("Add a greeting")).toEqual({ code: 0, stdout: "Done.\n", stderr: "" });
  expect(e2eFixture.project.listFiles()).toEqual(["hello.txt"]);
});

test("with only the main chunk, a plan-only run fails and changes nothing", async () => {
  const e2eFixture = await createFixtureWithCopy();
  removeLazyChunks(e2eFixture);
  e2eFixture.model.script(write);

  const outcome = await e2eFixture.pi.print("Add a greeting", "--plan");

  expect(outcome).toMatchObject({ code: 1, stderr: expect.stringContaining("Plan mode could not start") });
  expect(e2eFixture.project.listFiles()).toEqual([]);
});

test("/plan still enables the gate if the bundle was replaced after the session started", async () => {
  const e2eFixture = await createFixtureWithCopy();
  const rpc = await e2eFixture.pi.rpc();
  removeLazyChunks(e2eFixture);
  e2eFixture.model.script(write);

  await rpc.runPrompt("/plan Add a greeting");

  expect(e2eFixture.model.requests).toHaveLength(2);
  expect(e2eFixture.project.listFiles()).toEqual([]);
});

test("a reload loads a new bundle", async () => {
  const { pi, copy } = await createFixtureWithCopy({ extensions: [createSessionCommandsExtension()] });
  const rpc = await pi.rpc();

  copy.write("dist/main-NEW.mjs", 'export default (pi) => pi.on("session_start", (_, { ui }) => ui.notify("new"));');
  copy.write("dist/manifest.json", JSON.stringify({ main: "main-NEW.mjs", hostModules: [] }));
  await rpc.prompt("/restart");

  expect(rpc.notices).toContain("new");
});
