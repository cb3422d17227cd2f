import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { createPowerShellScript } from "../../../src/core/document/checks/powershell-script.ts";
import { createTestDirectory } from "../../support/cleanup.ts";

const EXPECTED_STATUSES = {
  "sh -c 'exit 0' 2>&1 > /dev/null": 0,
  "sh -c 'exit 3'": 3,
  "false; true": 1,
  "true && sh -c 'exit 4' && true": 4,
  "false || true": 0,
  "false && true || sh -c 'exit 5'": 5,
  "false | cat": 1,
  "sh -c 'exit 6' | Select-Object -Last 1": 6,
  "no-such-program; true": 1,
  "cd missing\ntrue": 1,
  "cd src && cat a.txt": 0,
  "Get-Content missing.txt": 1,
  "! false": 0,
  "! true": 1,
  "! no-such-program": 1,
  '"false"': 1,
  "export BIRD='an ibis'\nprintenv BIRD | grep -q 'an ibis'": 0,
  'FILE=a.txt\nTARGET="src/$FILE"\ncat $TARGET': 0,
  "FISH=1 printenv FISH && ! printenv FISH": 0,
  "false; [ $? -eq 1 ]": 1,
};

test("the script keeps each command's text, and has no operator that PowerShell 5.1 lacks", () => {
  const script = createPowerShellScript("cd api && CI=1 npm test -- --grep 'a b' || npm run retry");
  expect(script.split("\n")).toEqual(expect.arrayContaining(["cd api", "npm test -- --grep 'a b'", "npm run retry"]));
  expect(script).not.toMatch(/&&|\|\|/);
});

test("in PowerShell, a check fails if any part of it fails", { tags: ["pwsh", "posix"] }, () => {
  const root = createTestDirectory();
  const project = root.createSubdirectory("it's [here]");
  project.write("src/a.txt", "");
  const checks = Object.keys(EXPECTED_STATUSES);
  const invocations = checks.map((check, index) => {
    const file = root.write(`${index}.ps1`, `${createPowerShellScript(check, project.path)}\nexit 0`);
    return `try { & '${file}' *> $null; $LASTEXITCODE } catch { 1 }`;
  });
  const output = execFileSync("pwsh", ["-NoProfile", "-Command", invocations.join("\n")], { encoding: "utf8" });
  const statuses = output.trim().split("\n");
  expect(Object.fromEntries(checks.map((check, index) => [check, Number(statuses[index])]))).toEqual(EXPECTED_STATUSES);
});
