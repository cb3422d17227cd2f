// An SDK host may omit bindExtensions(), in which case extensions get no session start or shutdown events.
import path from "node:path";
import { expect, inject, test } from "vitest";
import { createE2eFixture } from "../support/e2e-fixture.ts";
import {
  callBash,
  callSubmitPlan,
  callWrite,
  countOccurrences,
  INSTRUCTIONS,
  PLAN,
  REVISED_PLAN,
  TASK,
} from "./model-script.ts";
import { openConfirm } from "./review-helpers.ts";

const createInstalledFixture = (env = {}) =>
  createE2eFixture({ env, loadPlan: false, settings: { packages: [path.dirname(inject("extension"))] } });

const HELPERS = `
  const open = async (sessionManager = sdk.SessionManager.inMemory()) =>
    (await sdk.createAgentSession({ sessionManager })).session;
  const guard = () => globalThis[Symbol.for("pandi-plan.plan-mode.guard")].isActive();
  const seen = [];
  process.on("exit", () => console.log(JSON.stringify(seen)));`;

/** Runs `code` in an SDK host, and returns the values that it pushed to `seen`. */
async function runInHost({ pi }, code) {
  const { stdout, ...rest } = await pi.host(`${HELPERS}\n${code}`);
  expect(rest).toMatchObject({ code: 0 });
  return JSON.parse(stdout);
}

test.for([
  ["without", ""],
  ["with", "await session.bindExtensions({});"],
])("%s bindExtensions() the variable enables the gate, and each prompt's answer is its plan", async ([, bind]) => {
  const fixture = await createInstalledFixture({ PI_PLAN_NONINTERACTIVE: "1" });
  const { model, project, tmp } = fixture;
  model.script(
    [callWrite(), callBash("ls")],
    ["Here it is.", callSubmitPlan()],
    [callSubmitPlan(REVISED_PLAN), callWrite()],
  );

  const answers = await runInHost(
    fixture,
    `const session = await open();
    ${bind}
    for (const prompt of ["${TASK}", "Make it warmer"]) {
      await session.prompt(prompt);
      seen.push(session.getLastAssistantText());
    }
    session.dispose();`,
  );

  expect(answers).toEqual([PLAN.trim(), REVISED_PLAN.trim()]);
  expect(model.requests).toHaveLength(3);
  expect(countOccurrences(model.context, INSTRUCTIONS)).toBe(1);
  expect(project.listFiles()).toEqual([]);
  expect(tmp.listFiles().filter((file) => file.startsWith("pi-plan"))).toEqual([]);
});

test("a resumed plan stays gated beside a second session, and the guard is true until it is disposed of", async () => {
  const fixture = await createInstalledFixture();
  const { model, project, tmp } = fixture;
  await (await openConfirm(fixture)).rpc.close();
  model.script(
    [callWrite("planner.txt"), callBash("ls")],
    "Blocked.",
    callWrite("other.txt"),
    "Written.",
    callWrite("planner.txt"),
  );

  const seen = await runInHost(
    fixture,
    `const { readdirSync } = await import("node:fs");
    const planner = await open(sdk.SessionManager.continueRecent(process.cwd()));
    await planner.prompt("Go on");
    const other = await open();
    await other.prompt("Write a file");
    seen.push(guard());
    other.dispose();
    await planner.prompt("Go on");
    seen.push(guard());
    planner.dispose();
    seen.push(guard());
    await (await open()).prompt("Hello");
    seen.push(readdirSync(${JSON.stringify(tmp.path)}).filter((name) => name.startsWith("pi-plan")));`,
  );

  expect(seen).toEqual([true, true, false, []]);
  expect(project.listFiles()).toEqual(["other.txt"]);
});
