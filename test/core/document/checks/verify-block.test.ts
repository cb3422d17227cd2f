import { expect, test } from "vitest";
import { parseVerifyBlocks } from "../../../../src/core/document/checks/verify-block.ts";

const parseLines = (...lines) => parseVerifyBlocks([lines.join("\n")]);

test.for([
  [
    ["# Tests first", "npm test # all", "", "npm run lint"],
    ["npm test", "npm run lint"],
  ],
  [["npm test \\", "  --silent &&", "  npm run lint"], ["npm test \\\n  --silent &&\n  npm run lint"]],
  [
    ["make; make test", "make clean;"],
    ["make; make test", "make clean"],
  ],
  [
    ["grep -q a <<'END'", "a > b", "END", "true"],
    ["grep -q a <<'END'\na > b\nEND", "true"],
  ],
  [["for f in a b; do", "  test -f $f", "done"], ["for f in a b; do\n  test -f $f\ndone"]],
  [["./cli --bad", "test $? -eq 2"], ["./cli --bad\ntest $? -eq 2"]],
  [["cd out", "rm -f *.json"], ["cd out; rm -f *.json"]],
  [
    ["a", "export CI=1", "b", "cd api || exit 1", "c"],
    ["a", "export CI=1; b", "export CI=1; cd api || exit 1; c"],
  ],
  [["set -eu", ". .venv/bin/activate", "N=3", "pytest"], ["set -eu; . .venv/bin/activate; N=3; pytest"]],
  [["ok() {", "  test -f $1", "}", "ok a"], ["ok() {\n  test -f $1\n}\nok a"]],
  [
    ["cd out && ls", "rm -f *.json"],
    ["cd out && ls", "cd out; rm -f *.json"],
  ],
  [
    ["cd api && a", "cd ../web && b"],
    ["cd api && a", "cd api; cd ../web && b"],
  ],
  [
    ["cd api && a", "cd web && b"],
    ["cd api && a", "cd web && b"],
  ],
  [
    ["(cd api && a)", "CI=1 b", "c"],
    ["(cd api && a)", "CI=1 b", "c"],
  ],
  [
    ["a", "out=$(mktemp -d)", "b $out", "c $out"],
    ["a", "out=$(mktemp -d); b $out; c $out"],
  ],
  [["cd api", "# nothing"], []],
  [
    ["lint", "cd api", "./serve &", "./probe a", "./probe b"],
    ["lint", "cd api\n./serve &\n./probe a\n./probe b"],
  ],
  [["./serve & PID=$!", "trap 'kill $PID' EXIT", "./probe"], ["./serve & PID=$!; trap 'kill $PID' EXIT; ./probe"]],
  [["start() { ./serve & }", "start", "./probe"], ["start() { ./serve & }; start; ./probe"]],
  [["out=$(mktemp)", "./serve > $out &", "./probe"], ["out=$(mktemp)\n./serve > $out &\n./probe"]],
  [["npm test &", "wait $!"], ["npm test &\nwait $!"]],
])("%j is split into the expected checks", ([lines, checks]) => {
  expect(parseLines(...lines)).toEqual({ checks, errors: [] });
});

test("setup commands and errors apply only to their own block", () => {
  expect(parseVerifyBlocks(["cd api\na", "b", "c\nd || true"]).checks).toEqual(["cd api; a", "b"]);
});

test.for([
  ["npm test || true", /behind "\|\| true"/],
  ["npm test || :", /behind/],
  ['npm test && echo ok || echo "failed"', /behind "\|\| echo "failed""/],
  ["npm test || exit 0", /behind/],
  ["npm test || { cat log; echo no; }", /behind/],
  ["npm test || failed=1", /behind/],
  ["for f in a b; do (test -f $f || true); done", /behind/],
  ["if npm test; then echo ok; else echo no; fi", /whichever branch/],
  ["npm test &", /background/],
  ["npm test & npm run lint & wait", /background/],
  ["set +o pipefail", /pipefail/],
  ["echo 'open", /does not parse/],
  ["if true; then", /does not parse/],
  ["cat <<END\ntext", /never closed/],
])("%j is reported as a check error", ([command, problem]) => {
  expect(parseLines(command)).toEqual({ checks: [], errors: [{ command, problem: expect.stringMatching(problem) }] });
});

test.for([
  [["npm test &", "PID=$!", "sleep 1", "echo done", "kill $PID"], "npm test &"],
  [["npm test &", "wait", "npm run lint"], "npm test &"],
  [["./serve &", "./probe || true", "./probe"], "./probe || true"],
])("a background job does not hide the failure in %j", ([lines, command]) => {
  expect(parseLines(...lines)).toMatchObject({ checks: [], errors: [{ command }] });
});

test.for([
  "grep -q a file || { echo missing; exit 1; }",
  "npm run test:unit || npm test",
  "grep -q TODO file && exit 1 || true",
  "if grep -q TODO file; then exit 1; fi",
  'npm test || failed=1; rm -r out; exit "$failed"',
  'test "$(grep -c TODO file || true)" = 0',
  "echo 'a || true'",
  "./serve & sleep 1; ./probe; kill %1",
])("%j does not mask a failure", (command) => {
  expect(parseLines(command)).toEqual({ checks: [command], errors: [] });
});
