import { describe, expect, it } from "vitest";
import { ANY_STRING, DIGITS } from "../../../../src/core/gate/shell/abstract-string.ts";
import { classifyAwk } from "../../../../src/core/gate/shell/languages/awk.ts";
import { classifySed } from "../../../../src/core/gate/shell/languages/sed.ts";

describe("a sed script", () => {
  it.each([
    ["1~2p;$=;5,+3!d;\\,w,Ip;q 1", "reads"],
    ["s/w/e/2g; s,[^,]*,\\,w x,; y/we/ew/", "reads"],
    ["s/[][/[:space:]]/w x/", "reads"],
    ["1a w x; e", "reads"],
    ["1i\\\nw x", "reads"],
    ["# w x", "reads"],
    ["s/a/b/w /dev/stdout", "reads"],
    ["w /dev/stdout;p", "writes"],
    [`${DIGITS},$p`, "reads"],
    ["/a/{p;W x\n}", "writes"],
    ["s/a/b/ gw x", "writes"],
    ["s/a/[/w x]/", "writes"],
    [":a;w x", "writes"],
    ["1a b\nw x", "writes"],
    ["s/a/b/e", "runs"],
    ["$e ls", "runs"],
    ["#\\\nw x", "unknown"],
    [":a}#;w x", "unknown"],
    ["1a\\\\\\\nw x", "unknown"],
    ["s/a/b", "unknown"],
    [`s/a/${ANY_STRING}/`, "unknown"],
    [`s${DIGITS}a2b2w x${DIGITS}c${DIGITS}`, "unknown"],
  ])("%j %s", (script, effect) => {
    expect(classifySed(script)).toBe(effect);
  });
});

describe("an awk program", () => {
  it.each([
    ["$1 > 2 { print $1 } $2 > 3", "reads"],
    ['{ print ($1 > 2), "a > b | c"; if (a > b) n++ } # system', "reads"],
    ["/system|>/ { print a / 2, (b) / 3 }", "reads"],
    ['NF > 1 { sub(/[^/]*$/, ""); print\n a = b > c }', "reads"],
    ['{ while ((getline line < "a") > 0) print line }', "reads"],
    ['{ printf("%s", $1) >> "a" }', "writes"],
    ['{ print a,\n b > "c" }', "writes"],
    ['{ print > "/dev/stderr" ".txt" }', "writes"],
    ['/"/ { print > "a" } # "', "writes"],
    ['{ "date" | getline }', "runs"],
    ['{ a = b / 1; system("c"); d = e / 1 }', "runs"],
    ['{ if (a) /"/; system("b") } # "', "unknown"],
    ['{ a = b\r/ 1; system("c"); d = e / 1 }', "unknown"],
    ['{ a = length /"/; system("b") } # "', "unknown"],
    ['@load "inplace"', "unknown"],
    ['{ getline < "/inet/tcp/0/example.com/80" }', "unknown"],
    [`/${ANY_STRING}/`, "unknown"],
  ])("%j %s", (program, effect) => {
    expect(classifyAwk(program)).toBe(effect);
  });
});
