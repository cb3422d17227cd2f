import { expect, test } from "vitest";
import { createE2eFixture } from "../support/e2e-fixture.ts";
import { callStepDone, callWriteFile, runBuild } from "./build-helpers.ts";
import { countOccurrences, INSTRUCTIONS } from "./model-script.ts";

const PLAN = "# Fix the typo\n\n## Steps\n\n1. Fix it\n   Files: `a.txt`\n\n```sh verify\ngrep -q the a.txt\n```\n";

test("a one-line edit costs at most 3,250 characters, and one context gets the instructions once", async () => {
  const fixture = await createE2eFixture({ files: { "a.txt": "teh\n" } });
  const { model } = fixture;
  const rpc = await runBuild(fixture, PLAN, [callWriteFile("a.txt", "the\n"), callStepDone(1)]);
  const prompts = model.requests.at(-1)?.messages.filter(({ role }) => role === "user" || role === "tool") ?? [];
  expect(prompts.map(({ text }) => text).join("").length).toBeLessThanOrEqual(3250);

  await rpc.runPrompt("/plan Fix another typo");
  expect(model.context).toMatch(/The build is finished.*Plan mode is on again.*Fix another typo/s);
  expect(countOccurrences(model.context, INSTRUCTIONS)).toBe(1);
});

test("the instructions are sent again if the model never read those of a cancelled plan", async () => {
  const { pi, model } = await createE2eFixture();
  const rpc = await pi.rpc();
  await rpc.prompt("/plan");
  await rpc.prompt("/plan exit");
  await rpc.runPrompt("/plan Fix the typo");
  expect(countOccurrences(model.context, INSTRUCTIONS)).toBe(1);
});
