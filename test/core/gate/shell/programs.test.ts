import { describe, expect, it } from "vitest";
import { evaluateCommand } from "../../../../src/core/gate/shell/command-policy.ts";
import { PROGRAM_SPECS, PROGRAMS_BY_NAME } from "../../../../src/core/gate/shell/programs/index.ts";

const unsandboxed = { allowCommands: [] };

describe.each(PROGRAM_SPECS.map((spec) => [spec.names.split(/\s+/)[0], spec] as const))(
  "the entry for %s",
  (_name, spec) => {
    it.each(spec.accepts ?? [])("accepts %s", (command) => {
      expect(evaluateCommand(command, unsandboxed)).toMatchObject({ kind: "allow" });
    });

    it.each(spec.refuses)("refuses %s", (command) => {
      expect(evaluateCommand(command, unsandboxed)).toMatchObject({
        refusal: { reason: expect.not.stringMatching(/does not parse|could not be classified/) },
      });
    });
  },
);

describe("the table", () => {
  it("lists each program once", () => {
    expect(PROGRAM_SPECS.flatMap((spec) => spec.names.split(/\s+/))).toEqual([...PROGRAMS_BY_NAME.keys()]);
  });

  const flattenRules = (rule) => [rule, ...Object.values(rule.subcommands ?? {}).flatMap(flattenRules)];
  const rules = PROGRAM_SPECS.flatMap(flattenRules);

  it("marks each option with a checked value as taking one, so that the value is not parsed as an operand", () => {
    const lists = rules.flatMap(({ outputOptions = "", directoryOptions = "", valuePatterns = {} }) => [
      outputOptions,
      directoryOptions,
      ...Object.keys(valuePatterns),
    ]);
    expect(lists.flatMap((list) => list.split(/\s+/)).filter((option) => /[^=?]$/.test(option))).toEqual([]);
  });

  it("has no rule with both `subcommands` and a field that applies only to leaf rules", () => {
    const ignored = [
      "check",
      "changes",
      "unknownEffect",
      "maxOperands",
      "operandChanges",
      "operandPattern",
      "getOutput",
    ];
    expect(rules.filter((rule) => rule.subcommands && ignored.some((field) => field in rule))).toEqual([]);
  });

  it("has a `refuses` example for every program", () => {
    expect(PROGRAM_SPECS.filter((spec) => spec.refuses.length === 0)).toEqual([]);
  });
});

it("treats fd's placeholder as variadic, so that its paths cannot hide behind an option's value", () => {
  expect(evaluateCommand("fd -X sort -k a --", unsandboxed).kind).toBe("allow");
  expect(evaluateCommand("fd -X sort -k a{} --", unsandboxed).kind).not.toBe("allow");
});
