// Tests the demo's model on input outside the guided tour. test/demo.test.ts runs the demo itself.
import { cpSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { TASK } from "../../demo/scenes.ts";
import { selectNextScene } from "../../demo/select-scene.ts";
import { root } from "../../scripts/paths.ts";
import { createTestDirectory } from "../support/cleanup.ts";
import { createE2eFixture } from "../support/e2e-fixture.ts";
import { REVIEW_HINT } from "./review-helpers.ts";

/** Creates a fixture with the demo's model and project, without streaming delays. */
async function createDemoFixture(options) {
  const e2eFixture = await createE2eFixture(options);
  const { model, project } = e2eFixture;
  cpSync(path.join(root, "demo/sample"), project.path, { recursive: true });
  const respondWithScene = (request) => {
    model.script(respondWithScene);
    return selectNextScene(request, (file) => project.read(file));
  };
  model.script(respondWithScene);
  return e2eFixture;
}
const getCheckOutcomes = (rpc) =>
  rpc.results.flatMap(({ details }) => details?.checks ?? []).map(({ outcome }) => outcome);

test("applies a change request from the chat, claims no trial without a sandbox, and rebuilds after an undo", async () => {
  const { pi, project, model } = await createDemoFixture({ settings: { plan: { sandbox: "off" } } });
  const rpc = await pi.rpc();
  await rpc.prompt("Hello");
  (await rpc.waitForConfirm()).answer(false);
  await rpc.waitUntilSettled();
  await rpc.prompt("Answer 404, please");
  (await rpc.waitForConfirm()).answer(true);
  await rpc.waitUntilSettled();
  expect(getCheckOutcomes(rpc)).toEqual(["failed", "passed"]);
  expect(rpc.notices.at(-1)).toMatch(/^! Checks passed.*no trial could run.*\/plan check/s);
  const routes = project.read("src/routes.js");
  expect(routes).toContain("hasExpired(link)) return { status: 404 }");

  await rpc.prompt("/plan undo 3");
  (await rpc.waitForConfirm()).answer(true);
  await rpc.waitUntil("the undo", () => rpc.notices.at(-1)?.includes("/plan redo"));
  await rpc.runPrompt("Hm");
  expect(model.context).toContain("no sandbox, so it was not tried without my work");
  expect(project.read("src/routes.js")).not.toContain("hasExpired");
  await rpc.runPrompt("/plan resume");

  expect(getCheckOutcomes(rpc)).toEqual(["failed", "passed", "failed", "passed"]);
  expect(project.read("src/routes.js")).toBe(routes);
});

test("builds an edited plan from a fresh context, and skips an unknown step", async () => {
  const editor = createTestDirectory().write(
    "editor.cjs",
    `const fs = require("node:fs"), file = process.argv[2];
      fs.writeFileSync(file, fs.readFileSync(file, "utf8").replace("4. **Doc", "4. Tell the team.\\n5. **Doc"));`,
  );
  const { pi, project, model } = await createDemoFixture({ settings: { externalEditor: `node ${editor}` } });
  const terminal = await pi.terminal({ columns: 120, rows: 60 });
  terminal.submit(`/plan ${TASK}`);
  await terminal.waitForText("What should an expired link answer?");
  await terminal.pressUntil("escape", REVIEW_HINT);
  await terminal.pressUntil("e", "Tell the team");
  await terminal.pressUntil("f", () => model.context.includes("approved by the user"));
  await terminal.waitForText("the end of my script");

  expect(model.context).toContain("Step 4 skipped");
  expect(model.context).toContain("The build is finished");
  expect(project.read("README.md")).toContain("`410` once it has expired");
});
