// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the strings are shell code
import { describe, expect, it } from "vitest";
import { CORPUS, PLAIN_READS, WRITES } from "../../../fixtures/corpus/index.ts";
import { getVerdict, isAllowedUnsandboxed } from "./verdict.ts";

describe("on the corpus, the classifier", () => {
  it("allows no write", () => {
    expect(WRITES.filter(({ command }) => isAllowedUnsandboxed(command))).toEqual([]);
  });

  it("refuses only the simple reads in which one command's output could become code or an option", () => {
    expect(PLAIN_READS.map(({ command }) => command).filter((command) => !isAllowedUnsandboxed(command))).toEqual([
      'n=$(grep -n "function login" src/auth.ts | cut -d: -f1); sed -n "${n},$((n+4))p" src/auth.ts',
      "git log --format=%h | while read h; do git show -s --format='%h %s' $h; done",
      "grep -rl Store src | xargs -I % sh -c 'echo \"== %\"; head -3 %'",
    ]);
  });

  it("classifies no read as a change, so that all of them run in a sandbox", () => {
    expect(CORPUS.filter(({ command, effect }) => effect === "reads" && getVerdict(command) === "changes")).toEqual([]);
  });
});
