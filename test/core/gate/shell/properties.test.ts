import * as fc from "fast-check";
import { expect, it } from "vitest";
import { evaluateCommand } from "../../../../src/core/gate/shell/command-policy.ts";
import { WRITES } from "../../../fixtures/corpus/index.ts";
import { createQuotedCommands, createWrappedScripts, LITERAL_QUOTING_COUNT, randomShellText } from "./generators.ts";
import { isAllowedUnsandboxed } from "./verdict.ts";

const seed = 20_261_225;

it("refuses a write however it is wrapped or chained", async () => {
  const writes = createWrappedScripts(fc.constantFrom(...WRITES.map(({ command }) => command)));
  await fc.assert(
    fc.property(writes, (command) => {
      expect(isAllowedUnsandboxed(command)).toBe(false);
    }),
    { seed, numRuns: 2000 },
  );
});

it("refuses a write however its words are quoted", async () => {
  const writes = fc.constantFrom(
    ["rm", "-f", "a"],
    ["sed", "-i", "1d", "a"],
    ["sed", "-n", "w b", "a"],
    ["sort", "a", "-o", "b"],
    ["git", "-C", ".", "branch", "a"],
    ["git", "log", "--output=a"],
    ["find", ".", "-exec", "ls", ";", "-delete"],
    ["awk", '{ print > "a" }', "b"],
    ["env", "timeout", "1", "tee", "a"],
  );
  await fc.assert(
    fc.property(createWrappedScripts(createQuotedCommands(writes)), (command) => {
      expect(isAllowedUnsandboxed(command)).toBe(false);
    }),
    { seed, numRuns: 2000 },
  );
});

it("allows a read however it is quoted, wrapped or chained", async () => {
  const reads = fc.constantFrom(["git", "log", "-3"], ["sed", "-n", "1,5p", "a"], ["rg", "-n", "rm > a", "src"]);
  await fc.assert(
    fc.property(createWrappedScripts(createQuotedCommands(reads, LITERAL_QUOTING_COUNT)), (command) => {
      expect(isAllowedUnsandboxed(command)).toBe(true);
    }),
    { seed, numRuns: 500 },
  );
});

it("returns a decision for any input without an internal error", async () => {
  await fc.assert(
    fc.property(randomShellText, fc.boolean(), (command, sandboxed) => {
      expect(
        evaluateCommand(command, { scratchDirectory: sandboxed ? "/scratch" : undefined, allowCommands: [] }),
      ).not.toMatchObject({
        refusal: { reason: "could not be classified" },
      });
    }),
    { seed, numRuns: 5000 },
  );
});
