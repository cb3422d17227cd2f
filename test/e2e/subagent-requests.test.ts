// A research subagent's requests get the same provider hooks and features as the planner's.
import { expect, test } from "vitest";
import { createTestDirectory } from "../support/cleanup.ts";
import { callTool, createE2eFixture } from "../support/e2e-fixture.ts";
import { createProviderError } from "../support/model-server.ts";
import { CLAUDE, CODEX, GEMINI, GPT, serveProviders } from "../support/providers/index.ts";
import { findLastResult } from "./build-helpers.ts";
import { createCompanionExtension, createWebLoaderExtension } from "./companion-extensions.ts";
import { callSubmitPlan, PLAN, TASK } from "./model-script.ts";

const research = callTool("plan_research", { questions: ["What is in the notes?"] });
const read = callTool("read", { path: "notes.txt" });
const files = { "notes.txt": "The words are swordfish and xyzzy.\n" };

const createHooksExtension = () =>
  createCompanionExtension(`
    const without = (word, value) => JSON.parse(JSON.stringify(value).replaceAll(word, "(secret)"));
    pi.on("before_provider_headers", ({ headers }, { model }) => void (headers["x-asked"] = model.provider));
    // Gemini's config contains an AbortSignal, which does not survive JSON serialization.
    pi.on("before_provider_request", ({ payload }) => ({ ...without("swordfish", payload), config: payload.config }));
    pi.on("context", ({ messages }) => ({ messages: without("xyzzy", messages) }));`);

test.for([CLAUDE, GPT, CODEX, GEMINI])(
  "on %s, a subagent's requests pass through other extensions' hooks",
  async (helper) => {
    const fixture = await createE2eFixture({
      files,
      extensions: [createHooksExtension()],
      settings: { plan: { researchModel: helper } },
    });
    const providers = await serveProviders(fixture);
    fixture.model.script(research, read, "Two words.", callSubmitPlan());

    const outcome = await fixture.pi.print("Hide swordfish and xyzzy", "--plan", "--model", CLAUDE);

    const { exchanges, violations: faults } = providers;
    expect(outcome).toMatchObject({ code: 0, stdout: PLAN });
    expect(exchanges.map(({ model }) => model)).toEqual([CLAUDE, helper, helper, CLAUDE]);
    expect(exchanges[2].items.at(-1).text).toContain("The words are (secret) and (secret).");
    expect(JSON.stringify(exchanges)).not.toMatch(/swordfish|xyzzy/);
    for (const { model, headers } of exchanges) expect(model.split("/")[0]).toBe(headers["x-asked"]);
    expect(faults).toEqual([]);
  },
);

test("on a virtual model, a subagent loads tools, retries after overloads, and closes its connections", async () => {
  const router = createCompanionExtension(`
    pi.registerVirtualModel({
      provider: "router", id: "auto", name: "Auto",
      route: ({ reason }, { modelRegistry }) => ({
        model: modelRegistry.find(...(reason === "direct" ? "${CODEX}" : "${CLAUDE}").split("/")),
        thinkingLevel: "medium",
      }),
    });`);
  const settings = { retry: { baseDelayMs: 1, maxRetries: 1 } };
  const fixture = await createE2eFixture({ files, settings, extensions: [router, createWebLoaderExtension()] });
  const providers = await serveProviders(fixture);
  const rpc = await fixture.pi.rpc("--model", "router/auto");
  const turns = [callTool("web_enable"), callTool("web_search"), read, "Frogs."];
  fixture.model.script(research, ...turns.flatMap((turn) => [createProviderError("503 overloaded"), turn]));

  await rpc.runPrompt(`/plan ${TASK}`);

  expect(findLastResult(rpc, "plan_research")?.text).toBe("## 1. What is in the notes?\n\nFrogs.");
  expect(providers.exchanges.at(-2)).toMatchObject({
    model: CODEX,
    items: expect.arrayContaining([expect.objectContaining({ text: "Ibises eat frogs." })]),
  });
  await rpc.waitUntil("the helper's connection to close", () => providers.openSocketCount === 0);
  expect(providers.violations).toEqual([]);
});

test("if provider hooks are unavailable, subagents need the user's permission, which is requested once", async () => {
  // While tools run, this Pi has no method that fires the hook.
  const changedPi = createTestDirectory().write(
    "changed-pi.ts",
    `import { ExtensionRunner } from "@earendil-works/pi-coding-agent";
    const { prototype } = ExtensionRunner;
    const fire = prototype.emitBeforeProviderRequest;
    export default (pi) => {
      pi.on("tool_execution_start", () => void (prototype.emitBeforeProviderRequest = undefined));
      pi.on("turn_end", () => void (prototype.emitBeforeProviderRequest = fire));
    };`,
  );
  const { pi, model } = await createE2eFixture({ files, extensions: [createHooksExtension(), changedPi] });
  model.script(research, callSubmitPlan());

  const { stdout } = await pi.print(TASK, "--plan");
  expect({ stdout, requests: model.requests.length }).toEqual({ stdout: PLAN, requests: 2 });
  expect(model.context).toContain("No subagent was started");

  const rpc = await pi.rpc();
  model.script(research, "One.", research, "Two.");
  await rpc.prompt(`/plan ${TASK}`);
  const question = await rpc.waitForConfirm();
  expect(question.message).toContain("before_provider_request");
  expect(model.requests).toHaveLength(3);
  question.answer(true);
  await rpc.waitUntilSettled();

  expect(findLastResult(rpc, "plan_research")?.text).toContain("Two.");
  expect(rpc.getUiRequests("confirm")).toHaveLength(1);
});
