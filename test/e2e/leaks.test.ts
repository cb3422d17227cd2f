import { expect, test } from "vitest";
import { createE2eFixture } from "../support/e2e-fixture.ts";
import { callStepDone, callWriteFile, commitAll, createPlanText } from "./build-helpers.ts";
import { createCompanionExtension } from "./companion-extensions.ts";
import { callBash } from "./model-script.ts";
import { readSession } from "./session-file.ts";

const BUILD = "/plan --build plan.md";
const SECRET = "secret-81d3";
const FILES = { "plan.md": createPlanText("Add a"), ".gitignore": ".env*\n", ".env": `PASSWORD=${SECRET}\n` };

test.for([true, false])("a diff stores no line of an ignored file (in a repository: %s)", async (isRepository) => {
  const fixture = await createE2eFixture({ files: { ...FILES, ".env.old": `OLD_PASSWORD=${SECRET}\nA=1\nB=2\n` } });
  const { pi, model, project } = fixture;
  if (isRepository) commitAll(project);
  model.script([callBash("echo PORT=80 >> .env; rm .env.old"), callWriteFile("a.txt", "heron\n"), callStepDone(1)]);
  await pi.print(BUILD);

  expect((await pi.print("/plan diff", "-c")).stdout).toContain(SECRET);
  expect((await pi.json("/plan diff", "-c")).stdout).toMatch(/\.env.*JSON mode omits.*\+heron/);
  expect(readSession(fixture)).not.toContain(SECRET);
});

test.for(["compaction", "branch summary"])("a stored report does not reach the model through a %s", async (kind) => {
  // Earlier releases stored the full text of a report in this entry type.
  const extension = createCompanionExtension(`
    pi.registerCommand("report", { handler: async () =>
      pi.sendMessage({ customType: "pi-plan-report", content: "${SECRET}", display: true }, { triggerTurn: false }) });
    pi.registerCommand("summarize", { handler: (_, ctx) =>
      ctx.navigateTree(ctx.sessionManager.getEntries().find((entry) => entry.message?.role === "assistant").id, { summarize: true }) });`);
  const { pi, model } = await createE2eFixture({
    extensions: [extension],
    settings: { compaction: { keepRecentTokens: 1 } },
  });
  await pi.print("First", "/report", "Second", "/report", "Third");
  const rpc = await pi.rpc("-c");

  await (kind === "compaction" ? rpc.send({ type: "compact" }) : rpc.prompt("/summarize"));

  const summaryRequests = JSON.stringify(model.requests.filter(({ tools }) => tools.length === 0));
  expect(summaryRequests).toContain("Second");
  expect(summaryRequests).not.toContain(SECRET);
});

test("exported text names an unsure file without the model's command line", async () => {
  const { pi, model, project } = await createE2eFixture({ files: { ...FILES, "seed.sh": "date > seed.out\n" } });
  commitAll(project);
  model.script([callBash(`TOKEN=${SECRET} sh seed.sh`), callWriteFile("a.txt", "")], "Stopped.");
  const built = await pi.print(BUILD);
  model.script(callStepDone(1));
  const resumed = await pi.print("/plan resume", "-c");
  const copied = await pi.print("/plan copy", "-c");

  for (const { stdout, stderr } of [built, resumed]) {
    expect(stdout + stderr).toContain("Unsure, changed during tool calls: seed.out");
    expect(stdout + stderr).not.toContain(SECRET);
  }
  expect(copied.stdout).toContain("<details>");
  expect(copied.stdout + copied.stderr).not.toContain(SECRET);
  expect((await pi.print("/plan status", "-c")).stdout).toContain("sh seed.sh");
});
