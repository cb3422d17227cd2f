import { lstatSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { lock } from "proper-lockfile";
import { expect, onTestFinished, test, vi } from "vitest";
import { formatCapabilities } from "../../../src/core/prompts/capabilities.ts";
import { parseSettings } from "../../../src/core/settings.ts";
import { ToolCallGate } from "../../../src/pi/gate/tool-call-gate.ts";
import { createTestDirectory } from "../../support/cleanup.ts";

vi.mock("proper-lockfile", { spy: true });

/** Creates a gate whose permission requests resolve to `answers`, in order. */
function createGate(answers, plan = {}, cwd = process.cwd()) {
  const agent = createTestDirectory();
  vi.stubEnv("PI_CODING_AGENT_DIR", agent.path);
  const [requests, notices, grants] = [[], [], []];
  const tools = ["bash", "write", "read", "mcp"].map((name) => ({ name, sourceInfo: { path: `builtin:${name}` } }));
  const gate = new ToolCallGate({
    pi: { getAllTools: () => tools, getActiveTools: () => tools.map(({ name }) => name), getSettings: () => ({}) },
    getCwd: () => cwd,
    getSettings: () => parseSettings({ sandbox: "off", ...plan }).settings,
    notify: (text) => notices.push(text),
    getGrants: () => grants,
    async requestPermission(request) {
      requests.push(request);
      const choice = await answers.shift();
      if (choice === "plan") grants.push(...request.grants);
      return choice && { choice };
    },
  });
  onTestFinished(() => gate.release().then(() => void vi.unstubAllEnvs()));
  const evaluate = (toolName, input = {}, isMessageGated = false) =>
    gate.evaluateCall({ toolName, toolCallId: "1", input }, { isMessageGated });
  return { gate, evaluate, requests, notices, agent };
}

test("`once` allows one call, and a refusal tells the model not to try again", async () => {
  const { evaluate } = createGate(["once", "refuse"]);
  expect(await evaluate("tickets_get")).toBeUndefined();
  expect((await evaluate("tickets_get")).message).toMatch(/did not allow this call.*Risks/);
});

test("concurrent calls are serialized, and a grant for the first allows the second", async () => {
  const { evaluate, requests } = createGate(["plan"]);
  expect(await Promise.all([evaluate("tickets_get"), evaluate("tickets_get")])).toEqual([undefined, undefined]);
  expect(requests).toHaveLength(1);
});

test("does not ask about a change, or about a call gated only by its message", async () => {
  const { evaluate, requests } = createGate(["once"]);
  const results = [await evaluate("bash", { command: "pytest && rm a" }), await evaluate("tickets_get", {}, true)];
  expect(results.map(({ reason }) => reason)).toEqual(["rm removes files", "tickets_get is not known to be read-only"]);
  expect(requests).toEqual([]);
});

test("an approval after the plan has ended does not allow the call", async () => {
  const answer = Promise.withResolvers();
  const { gate, evaluate, requests } = createGate([answer.promise]);
  const result = evaluate("tickets_get");
  await vi.waitFor(() => expect(requests).toHaveLength(1));
  await gate.release();
  answer.resolve("once");
  expect(await result).toMatchObject({ reason: "planning ended before it ran" });
});

test("a dialog that fails blocks the call, and the next one is still asked", async () => {
  const failure = Promise.reject(new Error("no screen"));
  failure.catch(() => {});
  const { evaluate } = createGate([failure, "once"]);
  expect([(await evaluate("a")).message, await evaluate("a")]).toEqual([
    expect.stringContaining("no screen"),
    undefined,
  ]);
});

test("always is saved through a symlink, preserves other settings, and persists after the plan", async () => {
  const { gate, evaluate, agent, requests } = createGate(["always", "always"]);
  const formatSettings = (plan) => `${JSON.stringify({ plan, theme: "dark" }, undefined, "\t")}\n`;
  symlinkSync(agent.write("dotfiles.json", formatSettings({ allowTools: ["a"] })), join(agent.path, "settings.json"));
  await evaluate("tickets_get");
  await evaluate("bash", { command: "pytest -q | tail" });
  await gate.release();

  expect([await evaluate("bash", { command: "pytest -q" }), requests.length]).toEqual([undefined, 2]);
  expect(agent.read("dotfiles.json")).toBe(
    formatSettings({ allowTools: ["a", "tickets_get"], allowExactCommands: ["pytest -q"] }),
  );
  expect(lstatSync(join(agent.path, "settings.json")).isSymbolicLink()).toBe(true);
});

test("always preserves the formatting of other settings, and warns if the project overrides the list", async () => {
  const project = createTestDirectory();
  project.write(".pi/settings.json", '{"plan":{"allowTools":[]}}');
  const { evaluate, agent, notices } = createGate(["always"], {}, project.path);
  const others = '{\n  "packages": ["a",   "b"],\n  "delay": 1.0,\n';
  agent.write("settings.json", `${others}  "plan": {}\n}\n`);

  await evaluate("tickets_get");

  expect(agent.read("settings.json").startsWith(others)).toBe(true);
  expect(JSON.parse(agent.read("settings.json")).plan).toEqual({ allowTools: ["tickets_get"] });
  expect(notices).toEqual([expect.stringContaining("plan.allowTools of .pi/settings.json")]);
});

test("always keeps a byte-order mark and CRLF line endings", async () => {
  const { evaluate, agent, notices } = createGate(["always"]);
  const formatSettings = (settings) => `\ufeff${JSON.stringify(settings, undefined, 2)}\n`.replaceAll("\n", "\r\n");
  agent.write("settings.json", formatSettings({ theme: "dark" }));
  await evaluate("tickets_get");
  expect(agent.read("settings.json")).toBe(formatSettings({ theme: "dark", plan: { allowTools: ["tickets_get"] } }));
  expect(notices).toEqual([]);
});

test("always waits for another process's lock, and preserves that process's write", async () => {
  const { evaluate, agent } = createGate(["always", "always"]);
  await evaluate("first");
  const release = await lock(join(agent.path, "settings.json"), { realpath: false });
  const saved = JSON.parse(agent.read("settings.json"));

  vi.mocked(lock).mockClear();
  const evaluation = evaluate("second");
  await vi.waitUntil(() => vi.mocked(lock).mock.calls.length > 0, { timeout: 20_000 });
  expect(lock).toHaveBeenCalledWith(join(agent.path, "settings.json"), expect.objectContaining({ realpath: false }));
  agent.write("settings.json", JSON.stringify({ ...saved, theme: "light" }));
  await release();
  await evaluation;

  expect(JSON.parse(agent.read("settings.json"))).toEqual({
    theme: "light",
    plan: { allowTools: ["first", "second"] },
  });
});

test.each(["{ broken", "[]", '{"plan":{"allowTools":"a"}}'])(
  "settings of %s are not modified, and a warning is shown",
  async (text) => {
    const { evaluate, agent, notices } = createGate(["always"]);
    agent.write("settings.json", text);
    expect([await evaluate("tickets_get"), await evaluate("tickets_get")]).toEqual([undefined, undefined]);
    expect([agent.read("settings.json"), notices]).toEqual([text, [expect.stringContaining("this session only")]]);
  },
);

test("a command that the sandbox denied network access asks when it is sent again", {
  tags: "bubblewrap",
}, async () => {
  const { gate, evaluate, requests } = createGate(["once"], { sandbox: "required" });
  const getCommandLine = async () => {
    const input = { command: "npm test" };
    await evaluate("bash", input);
    return input.command;
  };
  expect([await getCommandLine(), requests]).toEqual([expect.stringContaining("--unshare-net"), []]);
  const result = { toolCallId: "1", content: [{ type: "text", text: "connect ECONNREFUSED" }], isError: false };
  expect(gate.handleResult(result).content[1].text).toContain("send it again");

  expect(await getCommandLine()).toMatch(/^(?!.*--unshare-net).*--ro-bind/s);
  expect(requests).toMatchObject([{ grants: [{ command: "npm test" }] }]);
});

test("the capabilities list only active tools, and suggest experiments only with a sandbox", async () => {
  const capabilities = await createGate([], { allowTools: ["absent"] }).gate.getCapabilities();
  expect(formatCapabilities(capabilities)).toMatch(/: read\.\n- mcp, some calls only.*There is no sandbox/s);
  expect(formatCapabilities(capabilities)).not.toMatch(/dynamic_workflow|absent|TMPDIR/);
  expect(formatCapabilities({ ...capabilities, shell: { kind: "sandbox", name: "bubblewrap" } })).toContain(
    "on a temporary copy",
  );
});
