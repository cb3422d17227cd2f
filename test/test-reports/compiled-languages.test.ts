import { describe, expect, test } from "vitest";
import { runCheck } from "./run-check.ts";

describe("go test", { tags: ["posix", "go"] }, () => {
  const runGoCheck = (command: string, files: Record<string, string>, reportDirectoryName = "reports") =>
    runCheck(command, { "go.mod": "module example.com/m\ngo 1.19\n", ...files }, { reportDirectoryName });
  const createTestFile = (body: string) => `package a\nimport "testing"\n${body}\n`;

  test("reports each status with filtered output", async () => {
    const check = await runGoCheck("go test -vet=off -failfast ./... 2>&1 | grep -v -e --- -e ===", {
      "a/a_test.go": createTestFile(`func TestFails(t *testing.T) { t.Error("assertion text") }
func TestParent(t *testing.T) { t.Run("x/y", func(t *testing.T) { t.Parallel() }); t.Error() }
func TestSkipped(t *testing.T) { t.Skip() }
func TestTable(t *testing.T) { t.Run("row", func(t *testing.T) { t.Fail() }) }`),
      "broken/a_test.go": createTestFile("func TestBroken(t *testing.T) { missing() }"),
      "crash/a_test.go": createTestFile('func init() { panic("init") }\nfunc TestBlocked(t *testing.T) {}'),
    });
    expect(check.tests, check.output).toEqual([
      "passed a/a_test.go > example.com/m/a > TestParent > x/y",
      "failed a/a_test.go > example.com/m/a > TestTable > row",
      "failed a/a_test.go > example.com/m/a > TestFails",
      "failed a/a_test.go > example.com/m/a > TestParent",
      "skipped a/a_test.go > example.com/m/a > TestSkipped",
    ]);
    expect(check.findResult("TestFails")).toMatchObject({ line: 3, message: "a_test.go:3: assertion text" });
    expect(check.loadFailures).toEqual([
      { suite: "example.com/m/broken", message: expect.stringContaining("missing") },
      { suite: "example.com/m/crash", message: expect.stringContaining("panic: init") },
    ]);
  });

  test.for([
    ["go test -json >/dev/null", "a_test.go", "reports"],
    ["GOFLAGS=-vet=off go test -v", "-", "reports"],
    ["go vet && go test ./...", "-", "report directory"],
  ] as const)("reports a passing test: %s", async ([command, file, reportDirectoryName]) => {
    const check = await runGoCheck(
      command,
      { "a_test.go": createTestFile("func TestA(t *testing.T) {}") },
      reportDirectoryName,
    );
    expect(check).toMatchObject({ tests: [`passed ${file} > example.com/m > TestA`], exitCode: 0 });
  });

  test("reports a timeout as failed, and does not report a nested runner", async () => {
    const check = await runGoCheck("go test -vet=off -run 'Spawns' . && go test -vet=off -timeout 1s -run Blocks .", {
      "a_test.go": `package a
import ("os"; "os/exec"; "testing")
func TestSpawns(t *testing.T) {
  command := exec.Command("go", "test", "-vet=off", "-v", "./nested")
  command.Stdout = os.Stdout
  if command.Run() != nil { t.Fail() }
}
func TestBlocks(t *testing.T) { select {} }`,
      "nested/a_test.go": createTestFile("func TestNested(t *testing.T) {}"),
    });
    expect(check.tests).toEqual([
      "failed a_test.go > example.com/m > TestBlocks",
      "passed a_test.go > example.com/m > TestSpawns",
    ]);
  });

  test("does not change go run, and is reported with zero tests", async () => {
    const check = await runGoCheck("go run . && go test", {
      "main.go": 'package main\nfunc main() { println("text") }',
    });
    expect(check).toMatchObject({ runners: ["go test"], results: [], output: expect.stringMatching(/^text\n\?/) });
  });
});

describe("cargo test", { tags: ["posix", "cargo"] }, () => {
  const manifest = '[package]\nname = "my-crate"\nversion = "0.1.0"\nedition = "2021"\n';

  test("reports unit tests, integration tests and doctests of a workspace member", async () => {
    const check = await runCheck("cargo test -q --offline >/dev/null 2>&1", {
      "Cargo.toml": '[workspace]\nmembers = ["member"]\nresolver = "2"\n',
      "member/Cargo.toml": manifest,
      "member/src/lib.rs": "mod parser;\n/// ```\n/// my_crate::run();\n/// ```\npub fn run() {}\n",
      "member/src/parser.rs": `#[cfg(test)] mod tests {
        #[test] fn fails() { panic!("assertion text") }
        #[test] #[should_panic] fn panics() { panic!() }
        #[test] #[ignore] fn skipped() {}
      }`,
      "member/tests/api.rs": "#[test] fn passes() {}",
    });
    expect(check.tests).toEqual([
      "passed member/src/lib.rs > my_crate (doctests) > run",
      "failed member/src/parser.rs > my_crate > parser > tests > fails",
      "passed member/src/parser.rs > my_crate > parser > tests > panics",
      "skipped member/src/parser.rs > my_crate > parser > tests > skipped",
      "passed member/tests/api.rs > api > passes",
    ]);
    expect(check.findResult("fails")?.message).toContain("assertion text");
    expect(check.exitCode).toBe(101);
  });

  test("reports a compile error", async () => {
    const check = await runCheck("cargo test --offline", {
      "Cargo.toml": manifest,
      "tests/api.rs": "#[test] fn a() { missing() }",
      "src/lib.rs": "",
    });
    expect(check).toMatchObject({
      runners: ["cargo test"],
      loadFailures: [{ message: expect.stringContaining("missing") }],
    });
  });

  test("is reported with zero tests", async () => {
    const check = await runCheck("cargo test --offline --lib", { "Cargo.toml": manifest, "src/lib.rs": "" });
    expect(check).toMatchObject({ runners: ["cargo test"], results: [], loadFailures: [], exitCode: 0 });
  });
});
