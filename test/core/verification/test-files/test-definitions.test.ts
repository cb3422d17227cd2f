import { expect, test } from "vitest";
import { findTestDefinitions } from "../../../../src/core/verification/test-files/test-definitions.ts";

test.for([
  [
    "a.test.ts",
    'describe("x", () => {\n  it("first", () => {\n    run(`\ntest("in a string")\n`);\n  });\n  test.each([1])(\n    "second %d",\n    () => {},\n  );\n});\n',
    [
      ["first", 2, 6],
      ["second %d", 7, 10],
    ],
  ],
  [
    "test_a.py",
    'class TestA:\n    @mark(\n        1,\n    )\n    def test_first(self):\n        x = """\ndef test_text():\n"""\n\n        assert x\n\n    def helper(self): pass\nasync def test_second(\n    a,\n):\n    pass\n',
    [
      ["test_first", 2, 10],
      ["test_second", 13, 16],
    ],
  ],
  [
    "a_test.go",
    "func TestMain(m *M) {\n}\n\nfunc TestFirst(t *T) {\n\tx := `\n}\n`\n}\n\nfunc helper() {\n}\n",
    [["TestFirst", 4, 8]],
  ],
  [
    "a.rs",
    "mod tests {\n    #[ignore]\n    #[test]\n    fn first() {\n        f('\"');\n    }\n    fn helper() {}\n}\n",
    [["first", 2, 6]],
  ],
  ["ATest.java", "class ATest {\n  @Test\n  void first() {\n    f();\n  }\n}\n", [["first", 2, 5]]],
  ["a_spec.rb", 'describe A do\n  it "works" do\n    f\n  end\nend\n', [["works", 2, 4]]],
])("finds the names and line ranges in %s, with LF and CRLF", ([path, text, expected]) => {
  for (const source of [text, text.replaceAll("\n", "\r\n")]) {
    const definitions = findTestDefinitions(path, source);
    expect(definitions.map(({ name, line, text }) => [name, line, line + text.split("\n").length - 1])).toEqual(
      expected,
    );
  }
});

test("a body ignores the name and the formatting, but not the content of a string", () => {
  const getBody = (text) => findTestDefinitions("a.test.js", text)[0].body;
  const body = getBody("test('one', () => f('a b'))");
  expect(getBody('test("two", () =>\n  f(\n    "a b",\n  ));')).toBe(body);
  expect(getBody("test('one', () => f('ab'))")).not.toBe(body);
});
