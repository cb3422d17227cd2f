import { expect, test } from "vitest";
import { evaluateToolCall } from "../../../../src/core/gate/tool-policy.ts";

const POLICY = { allowTools: [], allowCommands: [], allowExactCommands: [], grants: [], shell: { kind: "classifier" } };

test.each([
  ["git.exe status", "allow"],
  ["GIT.EXE log -1", "allow"],
  ["/usr/bin/git.exe status", "allow"],
  ["npm.cmd ls", "allow"],
  ["git.exe commit -m a", "block"],
  ["npm.cmd install", "block"],
  ["env rm.exe a", "block"],
  [".venv/Scripts/pip.exe install a", "block"],
  ["./git.exe status", "ask"],
  ["git.exe.exe status", "ask"],
  ["npm.cmd ls 'a&b'", "ask"],
  ['npm.cmd ls -- "$(cat a)"', "ask"],
  ["sort.exe /O a b", "ask"],
  ["cd.exe a", "ask"],
])("the decision for %s is %s", (command, expected) => {
  expect(evaluateToolCall({ name: "bash", input: { command }, isBuiltin: true }, POLICY).kind).toBe(expected);
});
