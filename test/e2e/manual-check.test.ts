import { expect, test } from "vitest";
import { createE2eFixture } from "../support/e2e-fixture.ts";
import { callStepDone, callWriteFile, createPlanText, runBuild, runCommand, withChecks } from "./build-helpers.ts";
import { createCompanionExtension } from "./companion-extensions.ts";

const PLAN = withChecks(
  createPlanText("Feed the ibis\n   Files: `food.txt`"),
  "grep -q fish food.txt",
  "cat pond.txt; grep -q wet pond.txt",
);

test("the result of /plan check is sent with the model's next request, and triggers no request", async () => {
  const e2eFixture = await createE2eFixture({ files: { "food.txt": "hay\n", "pond.txt": "wet\n" } });
  const { model, project } = e2eFixture;
  const rpc = await runBuild(e2eFixture, PLAN, [callWriteFile("food.txt", "fish\n"), callStepDone(1)]);
  const requests = model.requests.length;

  project.write("pond.txt", "DRIED-UP\n");
  // It passed at approval: only the user's edit makes it fail.
  expect(await runCommand(rpc, "/plan check")).toMatch(/^✗ Not verified.*already failed without the build/);
  expect(model.requests).toHaveLength(requests);
  await rpc.runPrompt("Why is that?");
  expect(model.context).toMatch(/ran the plan's checks.*DRIED-UP.*verdict is now "not verified".*Why is that\?/s);

  project.write("pond.txt", "wet\n");
  await runCommand(rpc, "/plan check");
  await rpc.runPrompt("And now?");
  expect(model.context).toMatch(/Why is that\?.*verdict is now "verified".*And now\?/s);
});

test("where powershell replaces bash, the final checks run in it", { tags: ["pwsh", "posix"] }, async () => {
  // Pi's own tool refuses to run outside Windows.
  const extension = createCompanionExtension(`
    const parameters = { type: "object", properties: { command: { type: "string" }, timeout: { type: "number" } } };
    pi.registerTool({
      name: "powershell", label: "powershell", description: "PowerShell", parameters,
      async execute(_id, { command }) {
        const { code, stdout } = await pi.exec("pwsh", ["-NoProfile", "-Command", command]);
        if (code !== 0) throw new Error("exit code " + code);
        return { content: [{ type: "text", text: stdout }] };
      },
    });
    pi.on("session_start", () => pi.setActiveTools(pi.getActiveTools().filter((name) => name !== "bash")));`);
  const fixture = await createE2eFixture({ files: { "food.txt": "hay\n" }, extensions: [extension] });
  const plan = withChecks(createPlanText("Feed the ibis\n   Files: `food.txt`"), "Get-Content food.txt | grep -q fish");
  const rpc = await runBuild(fixture, plan, [callWriteFile("food.txt", "fish\n"), callStepDone(1)]);
  expect(fixture.model.context).toContain("its commands run in PowerShell");
  expect(await runCommand(rpc, "/plan status")).toMatch(/Checks passed/);
});
