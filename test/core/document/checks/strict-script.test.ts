import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { createStrictScript } from "../../../../src/core/document/checks/strict-script.ts";

const runCheck = (check) => spawnSync("bash", ["-c", createStrictScript(check)], { encoding: "utf8", timeout: 20_000 });

test.for([
  ["(exit 7) | tail -n 20", 7],
  ["(exit 7) 2>&1 | cat | cat", 7],
  ["(seq 300000; exit 7) | head -n 1", 7],
  ["(exit 7); echo done", 7],
  ['(exit 7); echo "status: $?"', 7],
  ["(exit 7); status=$?; echo $status", 7],
  ["(exit 7) && true; true", 7],
  ["! true; true", 1],
  ["[[ a = b ]]; true", 1],
  ["{ false; true; } && true", 1],
  ["(false; true) | cat", 1],
  ["for n in 1 2; do test $n = 2; done", 1],
  ["echo 1 2 | tr ' ' '\\n' | while read -r n; do test $n = 2 && true; done", 1],
  ["if true; then false; true; fi", 1],
  ["ok() { false; true; }; ok", 1],
  ["out=$(false | cat); true", 1],
  ['out="$(false; echo)"', 1],
  ["grep -q a <<END; true\nb\nEND", 1],
  ["echo a | grep -q b", 1],
  ["true | cat; ! (echo bad; false) | grep -q bad", 1],
  ["true | cat; if (echo bad; false) | grep -q bad; then exit 3; fi", 3],
  ["true | cat; (echo bad; false) | grep -q bad && exit 3; true", 3],
  ["false || { false; exit 3; }", 3],
  ["set +e; false; true", 1],
])("%j fails with %i", ([check, status]) => {
  expect(runCheck(check).status).toBe(status);
});

test.for([
  "seq 300000 | head -n 1",
  "seq 300000 | grep -q 1",
  "seq 300000 | sed 1q | cat",
  "first=$(seq 300000 | head -n 1); test $first = 1",
  "yes | head -n 1",
  "tr -dc a </dev/urandom | head -c 1",
  "! echo a | grep -q b; true | cat",
  "(exit 2); test $? -eq 2",
  "(exit 2)\nif [ $? -ne 2 ]; then exit 1; fi",
  "for n in 1 2; do test $n = 1 && continue; test $n = 2; done",
  "if false; then false; fi; while false; do :; done; true",
  "no() { false; true; }; if no; then false; fi",
  "case a in a) true; true ;; *) false ;; esac",
  "true | head -n 1 <<END\na\nEND",
  "echo 'é; ü' | grep -q 'é; ü'; true # ; false",
])("%j passes", (check) => {
  expect(runCheck(check)).toMatchObject({ status: 0, stderr: "" });
});

test("head truncates the output without terminating the command", () => {
  expect(runCheck("{ seq 300000; echo end >&2; } | head -n 2")).toMatchObject({ stdout: "1\n2\n", stderr: "end\n" });
});

test("no command runs after a failed setup command", () => {
  expect(runCheck("cd /no/such/directory; echo ran")).toMatchObject({ status: 1, stdout: "" });
});

test("a failure does not leave the check's server running", () => {
  // The server keeps stdout open, so spawnSync would time out if the server survived.
  expect(runCheck("sleep 60 & sleep 0.1; (exit 7); kill %1")).toMatchObject({ status: 7, signal: null });
});

test.for(["npm test", "cd api && CI=1 npm test -- 'a | b'", "echo 'does not parse"])("%j is not rewritten", (check) => {
  expect(createStrictScript(check)).toBe(check);
});
