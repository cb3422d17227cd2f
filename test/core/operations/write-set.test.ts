import { expect, test } from "vitest";
import { createPathMatcher } from "../../../src/core/operations/path-patterns.ts";
import { getCallWriteSet } from "../../../src/core/operations/write-set.ts";

const isInWriteSet = (command, file) => {
  const found = getCallWriteSet("bash", { command })?.names ?? [];
  return createPathMatcher(found.map((name) => ({ ...name, path: name.path.replaceAll("./", "") })))(file);
};

test.each([
  ["cp a.txt b.txt", "b.txt"],
  ["rm -r build", "build/deep/x.js"],
  ["sed -i s/a/b/ src/*.js", "src/a.js"],
  ["rm src/{a,b}.js", "src/b.js"],
  ["cd src && rm a.js", "src/a.js"],
  ["(cd src; touch a); touch b", "b"],
  ["cat a.txt > b.txt", "b.txt"],
  ["tsc --outFile=dist/all.js", "dist/all.js"],
  ["for f in docs/*.md; do sed -i s/a/b/ $f; done", "docs/a.md"],
  ["python3 -c \"open('data.json', 'w')\"", "data.json"],
  ["python3 - <<'END'\nopen('src/a.py', 'w')\nEND", "src/a.py"],
])("the write set of `%s` includes %s", (command, file) => expect(isInWriteSet(command, file)).toBe(true));

test.each([
  ["cd src && npm run fix", "src/a.js"],
  ["prettier --write .", "a.js"],
  ["npm test", "test/a.js"],
  ["make build", "build/a.o"],
  ["cat notes.md && make", "notes.md"],
  ["cat a.txt > b.txt", "a.txt"],
  ["make < input.txt", "input.txt"],
  ["rm $FILE", "a.txt"],
  ["cd $DIR; rm a.txt", "a.txt"],
  ["sed -i s/a/b/ src/*.js", "src/a.ts"],
  ["cat > a.md <<'END'\nsee notes.md\nEND", "notes.md"],
])("the write set of `%s` excludes %s", (command, file) => expect(isInWriteSet(command, file)).toBe(false));

test("read-only calls have no write set, and delegating calls are marked", () => {
  const reading = [
    ["read", { path: "a" }],
    ["bash", { command: "git status | wc -l" }],
    ["plan_step", {}],
    ["subagent", { action: "list" }],
  ];
  expect(reading.map((call) => getCallWriteSet(...call))).toEqual(reading.map(() => undefined));
  expect(getCallWriteSet("dynamic_workflow", { action: "start" })).toMatchObject({ delegates: true });
  expect(getCallWriteSet("format", { paths: ["a.js"], style: "b.js" })).toEqual({
    names: [{ path: "a.js" }],
    delegates: false,
  });
});
