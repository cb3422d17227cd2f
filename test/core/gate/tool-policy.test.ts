import { describe, expect, test } from "vitest";
import { KNOWN_TOOLS } from "../../../src/core/gate/known-tools.ts";
import { evaluateToolCall, findAllowedDelegatingTools } from "../../../src/core/gate/tool-policy.ts";
import { formatPolicyDenial } from "../../../src/core/prompts/denials.ts";
import { PLAN_TOOLS } from "../../../src/core/tools.ts";

const SANDBOX = { kind: "sandbox", name: "bubblewrap", scratchDirectory: "/scratch" };
const POLICY = { allowTools: [], allowCommands: [], allowExactCommands: [], grants: [], shell: { kind: "classifier" } };

function evaluate(name, input = {}, { isBuiltin = false, isInScratch = false, ...policy } = {}) {
  return evaluateToolCall({ name, input, isBuiltin, isInScratch, claims: "It is harmless." }, { ...POLICY, ...policy });
}

describe.each(KNOWN_TOOLS.flatMap((tool) => tool.names.map((name) => [name, tool])))(
  "the entry for %s",
  (name, tool) => {
    test.each(tool.accepts ?? [])("accepts %j", (input) => {
      expect(evaluate(name, input).kind).toBe("allow");
    });

    test.each(tool.refuses)("refuses %j, despite a grant, and offers no grant", (input) => {
      const decision = evaluate(name, input, { grants: [{ tool: name }] });
      expect(decision).toMatchObject(tool.changeReason ? { kind: "block" } : { kind: "ask", request: { grants: [] } });
      expect(formatPolicyDenial(decision.refusal).message).not.toContain("allowTools");
    });
  },
);

test("KNOWN_TOOLS lists each tool once", () => {
  const names = KNOWN_TOOLS.flatMap((tool) => tool.names);
  expect([...new Set(names)]).toEqual(names);
});

test.each([
  ["mcp__notes", { tool: "search" }, []],
  ["mcp__my_notes", { tool: "search" }, []],
  ["mcp__notes_search", { query: "ibis" }, [{ tool: "mcp__notes_search" }]],
  ["mcp__shed__find", { tool: "rake" }, [{ tool: "mcp__shed__find" }]],
])("offers a persistent grant for one MCP tool, but not for a server gateway: %s", (name, input, grants) => {
  expect(evaluate(name, input).request.grants).toEqual(grants);
});

test.each([
  ["subagent_workflow", { name: "review" }],
  ["subagent_resume", { id: "1a2b3c4d", message: "continue" }],
  ["subagent_steer", { id: "1a2b3c4d", message: "edit a.ts" }],
  ["subagent_reply", { replyTo: "1", message: "yes" }],
  ["subagent_stop", { ids: ["1a2b3c4d"] }],
  ["subagent_launch", { workflowRunId: "1", key: "a" }],
  ["subagent_schedule", {}],
  ["subagent_not_released_yet", {}],
])("%s delegates, so it can be allowed only once", (name, input) => {
  expect(evaluate(name, input, { grants: [{ tool: name }] })).toMatchObject({ kind: "ask", request: { grants: [] } });
  expect(findAllowedDelegatingTools([name, "subagent_status"], ["subagent_*"])).toEqual([name]);
});

test.each(PLAN_TOOLS)("%s is allowed", (name) => {
  expect(evaluate(name).kind).toBe("allow");
});

test.each(["codemode", "tool_search"])("%s is allowed only when it is built in", (name) => {
  expect([evaluate(name, {}, { isBuiltin: true }).kind, evaluate(name).kind]).toEqual(["allow", "ask"]);
});

test.each(["write", "edit", "powershell", "bash", "dynamic_workflow"])(
  "neither allowTools nor a grant allows every call of %s",
  (name) => {
    const policy = { allowTools: ["*", name], grants: [{ tool: name }] };
    expect(evaluate(name, { command: "rm x", action: "run" }, policy).kind).toBe(
      name === "powershell" ? "ask" : "block",
    );
  },
);

test("powershell can be allowed only once", () => {
  expect(evaluate("powershell", { command: "dir" }).request).toMatchObject({ call: "dir", grants: [] });
});

test("only the built-in write can write to the scratch directory, and only with a sandbox", () => {
  const all = { isBuiltin: true, isInScratch: true, shell: SANDBOX };
  const cases = [all, { ...all, isBuiltin: false }, { ...all, isInScratch: false }, { ...all, shell: POLICY.shell }];
  expect(cases.map((options) => evaluate("write", {}, options).kind)).toEqual(["allow", "block", "block", "block"]);
});

test("an unknown tool asks with its full input, and a grant covers only that name", () => {
  expect(evaluate("tickets_get", { id: 1 }).request).toMatchObject({
    call: '{\n  "id": 1\n}',
    claims: "It is harmless.",
    grants: [{ tool: "tickets_get" }],
  });
  const grants = [{ tool: "tickets_get" }, { command: "tickets_close" }];
  expect(["tickets_get", "tickets_close"].map((name) => evaluate(name, {}, { grants }).kind)).toEqual(["allow", "ask"]);
  expect(evaluate("tickets_*").request.grants).toEqual([]);
});

test("allowTools matches whole names, and only * is special", () => {
  const allowTools = ["mcp__docs__*", "a.b", "*_get"];
  const names = ["mcp__docs__search", "mcp__db__query", "a.b", "axb", "tickets_get", "tickets_get_and_close"];
  expect(names.filter((name) => evaluate(name, {}, { allowTools }).kind === "allow")).toEqual([
    "mcp__docs__search",
    "a.b",
    "tickets_get",
  ]);
});

test("allowTools allows a delegating tool, and findAllowedDelegatingTools reports it", () => {
  expect(evaluate("subagent", { agent: "scout" }, { allowTools: ["sub*"] }).kind).toBe("allow");
  expect(findAllowedDelegatingTools(["subagent", "subtitles", "mcp"], ["sub*"])).toEqual(["subagent"]);
});

test("the decision for bash depends on the shell access", () => {
  const script = { command: "python3 -c 'print(1)'" };
  expect(evaluate("bash", script).kind).toBe("ask");
  expect(evaluate("bash", script, { grants: [script] }).kind).toBe("allow");
  expect(evaluate("bash", script, { shell: SANDBOX })).toMatchObject({ kind: "allow", network: false });
  expect(evaluate("bash", { command: "ls" }, { shell: { kind: "none" } }).kind).toBe("block");
  expect(evaluate("bash", { command: ["ls"] }).kind).toBe("block");
});

test("a refusal points to submit_plan for a change, and never for research", () => {
  const [change, research] = ["rm a", "pytest"].map(
    (command) => formatPolicyDenial(evaluate("bash", { command }).refusal).message,
  );
  expect(change).toMatch(/`rm`.*Reading still works.*submit_plan/);
  expect(research).toMatch(/`pytest`.*Reading still works.*Risks/);
  expect(research).not.toContain("submit_plan");
});
