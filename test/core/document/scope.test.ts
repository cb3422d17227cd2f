import { expect, test } from "vitest";
import * as scope from "../../../src/core/document/scope.ts";

const ROOT = "/home/ana/code/app";
const createPlannedFile = (path) => ({ path, isNew: false, mentioned: false });
const isPlanned = (file, paths, root) => scope.createPlannedFilePredicate(paths.map(createPlannedFile), root)(file);
const compareScope = (paths, changed, root) => scope.compareScope(paths.map(createPlannedFile), changed, root);

test.each([
  ["src/a.ts", ["src/a.ts"], ["src/a.tsx", "src/b/a.ts", "vendor/src/a.ts"]],
  ["a.ts", ["a.ts", "src/a.ts"], ["src/data.ts", "/etc/a.ts"]],
  ["utils/math.ts", ["src/utils/math.ts"], ["src/myutils/math.ts", "math.ts"]],
  ["docs/", ["docs/a.md", "docs/b/c.md"], ["docs.md", "docsite/a.md"]],
  ["src/utils", ["src/utils/a.ts"], ["src/utils2/a.ts"]],
  ["src/*.ts", ["src/a.ts"], ["src/b/a.ts", "src/a.js"]],
  ["src/*", ["src/a.ts"], ["src/b/a.ts"]],
  ["src/**/*.test.ts", ["src/a.test.ts", "src/b/c/a.test.ts"], ["src/a.ts", "test/a.test.ts"]],
  ["*.md", ["a.md", "docs/a.md"], ["a.mdx"]],
  ["v?.sql", ["v1.sql"], ["v10.sql"]],
  ["app/(shop)/[id]/page.tsx", ["app/(shop)/[id]/page.tsx"], ["app/(shop)/i/page.tsx"]],
  [`${ROOT}/a.ts`, ["a.ts"], ["src/a.ts"]],
  [`${ROOT}/`, [], ["a.ts"]],
  [".", [], ["a.ts"]],
  ["/src/a.ts", ["src/a.ts"], ["lib/src/a.ts"]],
  ["/etc/hosts", ["/etc/hosts"], ["hosts"]],
  ["../lib/a.ts", ["/home/ana/code/lib/a.ts"], ["lib/a.ts"]],
  ["~/.zshrc", ["/home/ana/.zshrc"], [".zshrc"]],
  ["~/code/app/a.ts", ["a.ts"], ["src/a.ts"]],
])("%s matches %j but not %j", (path, matching, nonMatching) => {
  expect([...matching, ...nonMatching].filter((file) => isPlanned(file, [path], ROOT))).toEqual(matching);
});

test("a Windows root with backslashes is supported", () => {
  expect(isPlanned("src/a.ts", ["C:/code/app/src/a.ts"], "C:\\code\\app")).toBe(true);
});

test("unplanned and untouched paths are listed, in order", () => {
  const planned = ["src/a.ts", "docs/", "src/b.ts", "test/*.ts"];
  expect(compareScope(planned, ["z.txt", "src/a.ts", "test/a.ts", "y.txt"], ROOT)).toEqual({
    unplanned: ["z.txt", "y.txt"],
    untouched: ["docs/", "src/b.ts"],
  });
});

test("an untouched file that is also referenced by an abbreviated path is listed once", () => {
  expect(compareScope(["src/auth.ts", "auth.ts"], [], ROOT).untouched).toEqual(["src/auth.ts"]);
});

test("the project root is never reported as untouched", () => {
  expect(compareScope([ROOT], ["a.ts"], ROOT)).toEqual({ unplanned: ["a.ts"], untouched: [] });
});

test("a glob with many wildcards matches without exponential backtracking", () => {
  expect(isPlanned(`${"a/".repeat(40)}${"a".repeat(100)}`, [`${"**/".repeat(30)}${"*a".repeat(40)}b`], ROOT)).toBe(
    false,
  );
});

test("compareScope handles 50,000 planned and changed files", () => {
  const files = Array.from({ length: 50_000 }, (_, index) => `src/part-${index}.ts`);
  const { unplanned, untouched } = compareScope(files.slice(1), files.slice(0, -1), ROOT);
  expect([unplanned, untouched]).toEqual([[files[0]], [files.at(-1)]]);
});

test("a mentioned file is neither unplanned nor untouched", () => {
  const planned = ["a.ts", "b.ts"].map((path) => ({ ...createPlannedFile(path), mentioned: true }));
  expect(scope.compareScope(planned, ["a.ts"], ROOT)).toEqual({ unplanned: [], untouched: [] });
});

test("an exact path does not match as a suffix", () => {
  expect(scope.compareScope([{ ...createPlannedFile("index.js"), exact: true }], ["lib/index.js"], ROOT)).toEqual({
    unplanned: ["lib/index.js"],
    untouched: ["index.js"],
  });
});
