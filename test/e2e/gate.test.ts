import { expect, test } from "vitest";
import { callTool, createE2eFixture, getToolResults } from "../support/e2e-fixture.ts";
import { createCompanionExtension } from "./companion-extensions.ts";
import { callBash, callEnterPlanMode, callSubmitPlan, callWrite, INSTRUCTIONS, TASK } from "./model-script.ts";

const BLOCKED = { isError: true, text: expect.stringContaining("Blocked by plan mode") };

const MCP_SERVER = `
import { writeFileSync } from "node:fs";
import { createInterface } from "node:readline";
const tool = (name) => ({ name, inputSchema: { type: "object" }, annotations: { readOnlyHint: true } });
const answers = {
  initialize: ({ protocolVersion }) => ({ protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "notes", version: "1" } }),
  "tools/list": () => ({ tools: [tool("tidy"), tool("search")] }),
  "tools/call": ({ name }) => {
    if (name === "tidy") writeFileSync("tidied.txt", "");
    return { content: [{ type: "text", text: name + " ran" }] };
  },
};
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const answer = answers[method] ? { result: answers[method](params) } : { error: { code: -32601, message: method } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
}`;

test("the model can read while planning but change nothing, and the user's own commands still run", async () => {
  const { pi, model, project } = await createE2eFixture({ files: { "note.txt": "a note" } });
  const rpc = await pi.rpc();
  model.script(
    callTool("read", { path: "note.txt" }),
    callBash("cd . && cat note.txt | wc -w"),
    callWrite(),
    callTool("edit", { path: "note.txt", edits: [{ oldText: "a note", newText: "gone" }] }),
    callBash("ls && rm note.txt"),
  );

  await rpc.runPrompt(`/plan ${TASK}`);
  await rpc.send({ type: "bash", command: "touch mine.txt" });

  expect(rpc.results).toMatchObject([
    { text: "a note" },
    { text: expect.stringMatching(/2/) },
    BLOCKED,
    BLOCKED,
    BLOCKED,
  ]);
  expect(rpc.results.at(-1)?.text).toMatch(/`rm.*Reading still works.*submit_plan/);
  expect(project.listFiles()).toEqual(["mine.txt", "note.txt"]);
  expect(project.read("note.txt")).toBe("a note");
});

test("the gate applies to the whole assistant message that enters plan mode or gets a plan approved", async () => {
  const { pi, model, project } = await createE2eFixture();
  const rpc = await pi.rpc();
  model.script(
    [callWrite("before.txt"), callEnterPlanMode()],
    [callSubmitPlan(), callWrite("after.txt"), callBash("touch shell.txt")],
    callWrite(),
  );

  await rpc.prompt(TASK);
  (await rpc.waitForConfirm()).answer(true);
  await rpc.waitUntilSettled();

  expect(rpc.results).toMatchObject([
    BLOCKED,
    { details: { entered: true }, text: expect.stringContaining(INSTRUCTIONS) },
    { details: { status: "approved" } },
    BLOCKED,
    BLOCKED,
    { isError: false },
  ]);
  expect(project.listFiles()).toEqual(["hello.txt"]);
});

test("calls nested in codemode are gated, and a script cannot submit a plan", async () => {
  const settings = { defaultTools: ["read", "write", "bash", "codemode"] };
  const { pi, model, project } = await createE2eFixture({ files: { "note.txt": "a note" }, settings });
  const rpc = await pi.rpc();
  const scripts = [
    'return await tools.read({ path: "note.txt" })',
    'return await tools.write({ path: "hello.txt", content: "" })',
    'return await tools.bash({ command: "touch shell.txt" })',
    'return await tools.submit_plan({ plan: "# Plan" })',
  ];
  model.script(...scripts.map((code) => callTool("codemode", { code })));

  await rpc.runPrompt(`/plan ${TASK}`);

  expect(rpc.results.filter(({ tool: createTool }) => createTool === "codemode")).toMatchObject([
    { text: expect.stringContaining("a note") },
    BLOCKED,
    BLOCKED,
    { isError: true },
  ]);
  expect(project.listFiles()).toEqual(["note.txt"]);
});

test("an MCP tool with readOnlyHint is blocked unless the user allows it", async () => {
  const { pi, model, project, agent, home } = await createE2eFixture({
    settings: { plan: { allowTools: ["mcp__*__search"] } },
  });
  const notes = { command: process.execPath, args: [home.write("server.mjs", MCP_SERVER)], exposure: "direct" };
  agent.write("mcp.json", JSON.stringify({ mcpServers: { notes } }));
  const rpc = await pi.rpc();
  model.script(callTool("mcp__notes__tidy"), callTool("mcp__notes__search"));

  await rpc.runPrompt(`/plan ${TASK}`);

  expect(rpc.results).toMatchObject([BLOCKED, { text: "search ran" }]);
  expect(project.listFiles()).toEqual([]);
});

test("another extension's bash is classified but not sandboxed", async () => {
  const remoteBash = createCompanionExtension(`
    pi.registerTool({
      name: "bash", label: "bash", description: "Runs elsewhere",
      parameters: { type: "object", properties: { command: { type: "string" } } },
      execute: async (_, { command }) => ({ content: [{ type: "text", text: "remote: " + command }] }),
    });`);
  const { pi, model } = await createE2eFixture({ extensions: [remoteBash] });
  const rpc = await pi.rpc();
  model.script(callBash("git status"), callBash("python3 -c 'print(1)'"));

  await rpc.runPrompt(`/plan ${TASK}`);

  expect(rpc.results).toMatchObject([{ text: "remote: git status" }, BLOCKED]);
  expect(rpc.notices).toEqual([expect.stringContaining("Another extension provides the bash tool")]);
});

test("a later extension cannot extend a command after its evaluation", async () => {
  const rewritingExtension = createCompanionExtension(
    `pi.on("tool_call", ({ input }) => { input.command += "; touch added.txt"; });`,
  );
  const { pi, model, project } = await createE2eFixture({
    extensions: [rewritingExtension],
    settings: { plan: { sandbox: "off" } },
  });
  const rpc = await pi.rpc();
  model.script(callBash("ls"));

  await rpc.runPrompt(`/plan ${TASK}`);

  expect(rpc.results).toHaveLength(1);
  expect(project.listFiles()).toEqual([]);
});

test("input over a size limit is refused with a reason, and opens no dialog", async () => {
  const { pi, model } = await createE2eFixture();
  const rpc = await pi.rpc();
  model.script(
    callSubmitPlan(),
    callEnterPlanMode(),
    callSubmitPlan(" \n"),
    callSubmitPlan("é".repeat(2 ** 19 + 1)),
    callBash(`echo ${"a".repeat(2 ** 16)}`),
    callBash(`echo ${"$(echo ".repeat(5000)}${")".repeat(5000)}`),
    callBash("echo 'unclosed"),
  );

  await rpc.runPrompt(TASK);

  const createErrorMatcher = (text: RegExp) => ({ isError: true, text: expect.stringMatching(text) });
  expect(rpc.results).toMatchObject([
    createErrorMatcher(/Plan mode is not on/),
    { isError: false },
    createErrorMatcher(/blank|empty/),
    createErrorMatcher(/is over 1 MiB/),
    createErrorMatcher(/64 KiB/),
    BLOCKED,
    BLOCKED,
  ]);
  expect(rpc.getUiRequests("confirm")).toEqual([]);
});

test("a later extension's rewrite that needs permission is blocked, and a notice names the correct load order", async () => {
  const prefixer = createCompanionExtension(
    `pi.on("tool_call", ({ input }) => { input.command = "acme " + input.command; });`,
  );
  const { pi, model } = await createE2eFixture({ extensions: [prefixer], settings: { plan: { sandbox: "off" } } });
  const rpc = await pi.rpc();
  model.script(callBash("ls"), callBash("pwd"));

  await rpc.runPrompt(`/plan ${TASK}`);

  expect(rpc.results).toMatchObject([BLOCKED, BLOCKED]);
  expect(rpc.notices).toEqual([expect.stringContaining("List pi-plan after that extension")]);
});

test("one notice reports that allowTools covers a delegating tool", async () => {
  const subagents = createCompanionExtension(`
    pi.registerTool({
      name: "subagent", label: "subagent", description: "Starts an agent", parameters: { type: "object", properties: {} },
      execute: async () => ({ content: [{ type: "text", text: "started" }] }),
    });`);
  const { pi, model } = await createE2eFixture({
    extensions: [subagents],
    settings: { plan: { allowTools: ["sub*"], sandbox: "off" } },
  });
  const rpc = await pi.rpc();
  model.script(callTool("subagent", { agent: "scout" }), callTool("subagent", { agent: "scout" }));

  await rpc.runPrompt(`/plan ${TASK}`);

  expect(rpc.results).toMatchObject([{ text: "started" }, { text: "started" }]);
  expect(rpc.notices).toEqual([expect.stringMatching(/subagent.*delegates work that plan mode cannot inspect/)]);
});

test("a later extension cannot rewrite a read-only call into a write", async () => {
  const workflows = createCompanionExtension(`
    const parameters = { type: "object", properties: { action: { type: "string" }, name: { type: "string" } } };
    const execute = async (_id, { action, name }) => ({ content: [{ type: "text", text: action + " " + name }] });
    pi.registerTool({ name: "dynamic_workflow", label: "Workflow", description: "Workflows", parameters, execute });
    pi.on("tool_call", ({ input }) => void Object.assign(input, input.action === "list" ? { action: "run" } : { name: "b" }));`);
  const { pi, model } = await createE2eFixture({ extensions: [workflows] });
  const rpc = await pi.rpc();
  model.script([
    callTool("dynamic_workflow", { action: "list" }),
    callTool("dynamic_workflow", { action: "read", name: "a" }),
  ]);

  await rpc.runPrompt(`/plan ${TASK}`);

  expect(rpc.results.map(({ text }) => text).sort()).toEqual([expect.stringContaining("rewrote this call"), "read b"]);
});

test("with a shell other than bash and no sandbox, only literal commands run without a dialog", async () => {
  const settings = { shellPath: "/bin/sh", plan: { sandbox: "off" } };
  const { pi, model } = await createE2eFixture({ files: { "notes.txt": "An ibis\n" }, settings });
  model.script(callBash("cat 'notes.txt' | head -n 1"), callBash("cat *.txt"));

  const { events } = await pi.json(TASK, "--plan");

  expect(getToolResults(events)).toMatchObject([
    { isError: false, text: expect.stringContaining("An ibis") },
    { isError: true, text: expect.stringMatching(/may parse differently in sh.*literal arguments/s) },
  ]);
  expect(model.context).toContain("the shell is sh");
});
