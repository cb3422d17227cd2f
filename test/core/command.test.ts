import { expect, test } from "vitest";
import { completeCommand, HELP_TEXT, parseCommand } from "../../src/core/command.ts";

test.each([
  ["", { kind: "bare" }],
  [" STATUS ", { kind: "status" }],
  ["cancel", { kind: "cancel" }],
  ["undo", { kind: "undo" }],
  ["Undo step 12", { kind: "undo", step: 12 }],
  ["undo the rename", { kind: "start", task: "undo the rename" }],
  ["lint", { kind: "start", task: "lint" }],
  ["status of the exit codes", { kind: "start", task: "status of the exit codes" }],
  ["refactor", { kind: "start", task: "refactor" }],
  ["constructor", { kind: "start", task: "constructor" }],
  ["ultracode the whole parser", { kind: "start", task: "ultracode the whole parser", posture: {} }],
  ['fix "it"\n- keep $HOME --uc\n', { kind: "start", task: 'fix "it"\n- keep $HOME --uc\n', posture: {} }],
  ["- a list as the task", { kind: "start", task: "- a list as the task" }],
  [
    "--uc --uc-steps\n--auto-submit go",
    { task: "go", posture: { ultracode: true, ultracodeSteps: true, autoSubmit: true } },
  ],
  ["--uc -- --auto-submit is broken", { task: "--auto-submit is broken", posture: { ultracode: true } }],
  ["-- status", { kind: "start", task: "status" }],
  ["--ultracode", { kind: "start", task: "", posture: { ultracode: true } }],
  ['--uc --from "my plan.md"', { kind: "from", file: '"my plan.md"', posture: { ultracode: true } }],
  ["--from=plan.md", { kind: "from", file: "plan.md" }],
  ["Steps-Ultracode ON", { kind: "toggle", option: { key: "ultracodeSteps" }, value: true }],
  ["auto-submit off", { kind: "toggle", option: { key: "autoSubmit" }, value: false }],
  ["ultracode status", { kind: "toggle", value: undefined }],
  ["ultracode", { kind: "toggle", value: undefined }],
])("/plan %j", (argument, command) => {
  const parsed = parseCommand(argument);
  expect(parsed).toMatchObject(command);
  if ("posture" in command) expect(parsed.posture).toEqual(command.posture);
});

test.each([
  ["stauts", "/plan status"],
  ["exti", "/plan exit"],
  ["udno", "/plan undo"],
  ["undo 0", "numbered from 1"],
  ["undo 2.1", "numbered from 1"],
  ["dashbord", "/plan dashboard"],
  ["dash", "/plan dashboard"],
  ["autosubmit", "/plan auto-submit"],
  ["--fast a task", "Unknown flag --fast"],
  ["--uc -x a task", "Unknown flag -x"],
  ["--auto-submit=false a task", "not a flag that takes a value"],
  ["--non-interactive a task", /PI_PLAN_NONINTERACTIVE.*enter_plan_mode/],
  ["ultracode maybe", 'not "maybe"'],
  ["--from", "needs a file"],
])("/plan %s gets a usage message", (argument, cause) => {
  expect(parseCommand(argument)).toEqual({ kind: "usage", message: expect.stringContaining("Usage: /plan") });
  expect(parseCommand(argument).message).toMatch(cause);
});

test.each([
  ["re", ["review", "redo", "resume"]],
  ["--ultracode-", ["--ultracode-steps"]],
  ["--uc --a", ["--uc --auto-submit"]],
  ["auto-submit o", ["auto-submit on", "auto-submit off"]],
  ["status", []],
  ["ultracode on", []],
  ["--uc", []],
  ["fix the st", []],
])("%j completes to %j", (typed, values) => {
  expect(completeCommand(typed).map(({ value }) => value)).toEqual(values);
});

test.each(["help", "--help", "-h"])("/plan %s shows the help and is not a usage error", (argument) => {
  expect(parseCommand(argument)).toEqual({ kind: "help" });
});

test("a synonym of a subcommand suggests that subcommand", () => {
  expect(parseCommand("off")).toEqual({ kind: "usage", message: expect.stringContaining("/plan exit?") });
});

test("the help lists every subcommand and toggle, and fits at 80x24 with the editor and the progress widget", () => {
  const names = completeCommand("").flatMap(({ label }) => (/^(--|help)/.test(label) ? [] : label));
  expect(names.filter((name) => !HELP_TEXT.includes(name))).toEqual([]);
  expect(HELP_TEXT.split("\n").filter((line) => line.length > 78)).toEqual([]);
  expect(HELP_TEXT.split("\n").length).toBeLessThanOrEqual(13);
});
