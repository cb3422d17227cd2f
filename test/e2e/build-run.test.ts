import { expect, inject, test } from "vitest";
import { piCli } from "../../scripts/paths.ts";
import { createE2eFixture } from "../support/e2e-fixture.ts";
import { callStepDone, callWriteFile, createPlanText, readProjectContents, withChecks } from "./build-helpers.ts";
import { createCompanionExtension } from "./companion-extensions.ts";
import { callBash, callPlanStep, callSubmitPlan, INSTRUCTIONS } from "./model-script.ts";
import { readSession } from "./session-file.ts";

const BUILD = "/plan --build plan.md";
const PLAN = createPlanText("Add a", "Add b");
const STEPS = [
  [callWriteFile("a.txt", "heron\n"), callStepDone(1)],
  "Shall I go on?",
  [callWriteFile("b.txt", "egret\n"), callStepDone(2)],
];

test("--build finishes the build, records its approval, and prints only the summary", async () => {
  const fixture = await createE2eFixture({ files: { "plan.md": withChecks(PLAN, "test -f plan.md") } });
  const { pi, model } = fixture;
  model.script(...STEPS);

  const { code, stdout, stderr } = await pi.print(BUILD);

  expect([code, stderr]).toEqual([3, ""]);
  expect(stdout).toMatch(/^○ Checks passed.*Steps done: 2\/2.*b\.txt.*\n$/s);
  expect(stdout).not.toContain("Done.");
  expect(model.context).toContain("1. Add a");
  expect(model.context).not.toContain(INSTRUCTIONS);
  expect(readSession(fixture)).toContain('"by":"command-line"');
});

test("in JSON mode, a build that stops early reports its progress and fails", async () => {
  const { pi, model } = await createE2eFixture({ files: { "plan.md": withChecks(PLAN, "true") } });
  model.script(callPlanStep(1, "failed", "No such module"));
  const { code, events } = await pi.json(BUILD);
  const report = expect.objectContaining({ content: expect.stringMatching(/Not verified.*No such module/s) });
  expect(code).toBe(1);
  expect(events).toContainEqual({ type: "message_end", message: report });
});

test("only the command line's prompt starts a build", async () => {
  const sends = createCompanionExtension(
    `pi.registerCommand("go", { handler: async () => {
      pi.sendUserMessage(${JSON.stringify(BUILD)}, { expandPromptTemplates: true });
      while (process.exitCode !== 2) await new Promise((resolve) => setTimeout(resolve, 10));
    } });`,
  );
  const { pi, model, project } = await createE2eFixture({ files: { "plan.md": PLAN }, extensions: [sends] });
  const createRefusal = (reason: string) => ({ code: 2, stderr: expect.stringContaining(reason) });

  expect(await pi.print("/go")).toMatchObject(createRefusal("command line"));
  expect(await pi.start("-p").close(BUILD)).toMatchObject(createRefusal("command line"));
  expect(await pi.print("--plan", BUILD)).toMatchObject(createRefusal("plan-only"));
  expect(await pi.print(BUILD, "--plan")).toMatchObject(createRefusal("plan-only"));
  expect(await pi.print("/plan --build absent.md")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("absent.md does not exist"),
  });
  const rpc = await pi.rpc();
  await rpc.prompt(BUILD);
  expect(rpc.notices).toEqual([expect.stringContaining("/plan --from plan.md")]);
  expect(model.requests).toEqual([]);

  model.script(callSubmitPlan());
  await pi.print("A task", "--plan");
  expect(await pi.print(BUILD, "-c")).toMatchObject(createRefusal("in plan mode"));

  const child = [process.execPath, piCli, "-e", inject("extension"), "-p", BUILD].map((word) => JSON.stringify(word));
  model.script(callBash(`env -u PI_SESSION_ID ${child.join(" ")} </dev/null`));
  await pi.print("Build it through another Pi");
  expect(model.context).toMatch(/in a Pi that another Pi started.*code 2/s);
  expect(readProjectContents(project)).toEqual({ "plan.md": PLAN });
});
