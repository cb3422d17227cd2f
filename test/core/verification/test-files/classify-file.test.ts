import { expect, test } from "vitest";
import { classifyFile, decodeContent } from "../../../../src/core/verification/test-files/classify-file.ts";
import { findRoleRule, ROLE_RULES } from "../../../../src/core/verification/test-files/file-roles.ts";

function classify(path, earlier, current) {
  const encode = (text) => ({ bytes: Buffer.from(text), mode: 0o100644 });
  const { role, part } = findRoleRule(path) ?? {};
  const result = classifyFile({ path, earlier: encode(earlier), current: encode(current) }, role, part);
  return {
    withoutImplementation: decodeContent(result.withoutImplementation),
    withEarlierTests: decodeContent(result.withEarlierTests),
    roles: result.testChanges.map(({ role }) => role),
  };
}

test("each example of a rule matches that rule first", () => {
  for (const rule of ROLE_RULES) for (const path of rule.examples) expect(findRoleRule(path), path).toBe(rule);
});

test.for(["src/latest.js", "docs/test.md", "api-spec.yaml", "src/contest/entry.py"])("%s is implementation", (path) => {
  expect(findRoleRule(path)).toBeUndefined();
});

test("the dependencies of a package.json are implementation, and its scripts are configuration", () => {
  const createManifest = (version, script) =>
    JSON.stringify({ dependencies: { a: version }, scripts: { test: script } });
  expect(classify("package.json", createManifest("1", "jest"), createManifest("2", "jest")).roles).toEqual([]);
  const { withEarlierTests, roles } = classify(
    "package.json",
    createManifest("1", "jest"),
    createManifest("2", "true"),
  );
  expect([JSON.parse(withEarlierTests), roles]).toEqual([JSON.parse(createManifest("2", "jest")), ["configuration"]]);
});

test("a manifest that does not parse is configuration as a whole", () => {
  expect(classify("pyproject.toml", "a = 1", "a = ")).toMatchObject({
    withEarlierTests: "a = 1",
    roles: ["configuration"],
  });
});

test("the test module of a Rust file is reverted apart from its code", () => {
  const createFile = (value, expected) =>
    `fn f() -> i32 { ${value} }\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn t() { assert_eq!(f(), ${expected}, "}"); }\n}\n`;
  expect(classify("src/lib.rs", createFile(1, 1), createFile(2, 2))).toEqual({
    withoutImplementation: createFile(1, 2),
    withEarlierTests: createFile(2, 1),
    roles: ["test"],
  });
});

test("a changed doctest is an inline change", () => {
  const createFile = (result) => `def f():\n    """\n    >>> f()\n    ${result}\n    """\n    return ${result}\n`;
  expect(classify("lib.py", createFile(1), createFile(2))).toMatchObject({
    withEarlierTests: createFile(2),
    roles: ["inline"],
  });
});
