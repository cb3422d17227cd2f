import { expect, test } from "vitest";
import { isNameOf, matchesEntry } from "../../../../src/core/verification/findings/test-names.ts";

const PYTEST_CASE = { file: "tests/test_links.py", suites: ["TestExpiry"], name: "test_rejects_a_ttl[0-days]" };

test.for([
  ["rejects a TTL", true],
  ["test_rejects_a_ttl[other]", true],
  ["TestExpiry", true],
  ["TestExpiry::test_rejects_a_ttl", true],
  ["tests/test_links.py::test_rejects_a_ttl", true],
  ["test_links.TestExpiry.test_rejects_a_ttl", true],
  ["test_links.py", true],
  ["rejects", false],
  ["rejects a ttl of zero", false],
  ["other/test_links.py", false],
  ["--", false],
])("the entry %s matches a pytest case: %s", ([entry, expected]) => {
  expect(matchesEntry(entry, PYTEST_CASE)).toBe(expected);
});

test.for([
  ["Cart > total", true],
  ["Order > total", false],
])("the entry %s, which omits an inner suite, matches: %s", ([entry, expected]) => {
  expect(matchesEntry(entry, { suites: ["Cart", "with tax"], name: "total" })).toBe(expected);
});

test.for([
  ["parses (strict)", "parses (strict)", true],
  ["parses (strict)", "parses (loose)", false],
  ["parses (strict)", "parses", false],
  ["parses", "parses (loose)", true],
  ["parses(1h)", "parses(2h)", true],
])("the entry %s matches the test %s: %s", ([entry, name, expected]) => {
  expect(matchesEntry(entry, { name })).toBe(expected);
});

test.for([
  ["parses %s as %d", "parses 1h as 3600", true],
  // biome-ignore lint/suspicious/noTemplateCurlyInString: the name is source text
  ["parses ${unit}", "parses hours", true],
  ["parses (.*)", "parses hours", false],
  ["test_parses", "test_parses[1h]", true],
])("the definition %s can be reported as %s: %s", ([name, reportedName, expected]) => {
  expect(isNameOf({ path: "a.test.js", name }, reportedName)).toBe(expected);
});
