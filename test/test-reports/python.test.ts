import { describe, expect, test } from "vitest";
import { runCheck } from "./run-check.ts";

describe("pytest", { tags: ["posix", "pytest"] }, () => {
  const files = {
    "tests/test_a.py": `import pytest
class TestSuite:
    def test_fails(self): assert False, "assertion text"
    @pytest.mark.parametrize("value", ["a::b"])
    def test_passes(self, value): pass
@pytest.mark.skip
def test_skipped(): pass
@pytest.mark.xfail
def test_xfail(): assert False
`,
    "tests/test_broken.py": "import missing_module",
  };

  test.for(["pytest -x --junitxml=own.xml && exit 9; test -s own.xml", "! PYTHONPATH=src pytest >/dev/null"])(
    "reports each status: %s",
    async (command) => {
      const check = await runCheck(command, files);
      expect(check).toMatchObject({ runners: ["pytest"], failedLoads: ["tests/test_broken.py"], exitCode: 0 });
      expect(check.tests).toEqual([
        "failed tests/test_a.py > TestSuite > test_fails",
        "passed tests/test_a.py > TestSuite > test_passes[a::b]",
        "skipped tests/test_a.py > test_skipped",
        "expected-failure tests/test_a.py > test_xfail",
      ]);
      expect(check.findResult("test_fails")).toMatchObject({
        line: 3,
        message: expect.stringContaining("assertion text"),
      });
    },
  );

  test("disables fail-fast before a plugin such as pytest-xdist reads the option", async () => {
    const check = await runCheck("pytest -x", {
      "conftest.py": 'def pytest_configure(config): print("maxfail is", config.option.maxfail)',
    });
    expect(check.output).toContain("maxfail is 0");
  });

  test("does not report a nested runner", async () => {
    const check = await runCheck("pytest", {
      "nested.py": "def test_nested(): pass",
      "test_a.py": `import subprocess, sys
def test_spawns(): subprocess.run([sys.executable, "-m", "pytest", "nested.py"], check=True)`,
    });
    expect(check.tests).toEqual(["passed test_a.py > test_spawns"]);
  });

  test("is reported with zero tests", async () => {
    expect(await runCheck("pytest", {})).toMatchObject({ runners: ["pytest"], results: [] });
  });
});

describe("unittest", { tags: ["posix", "python"] }, () => {
  test("reports each status", async () => {
    const check = await runCheck("python3 -m unittest -f 2>/dev/null", {
      "test_a.py": `import unittest
class Suite(unittest.TestCase):
    def test_fails(self): self.fail("assertion text")
    def test_passes(self): pass
    @unittest.skip("reason")
    def test_skipped(self): pass
    def test_subtests(self):
        for value in (0, 1):
            with self.subTest(value): self.assertTrue(value)
    @unittest.expectedFailure
    def test_xfail(self): self.fail()
class Setup(unittest.TestCase):
    @classmethod
    def setUpClass(cls): raise ValueError()
    def test_blocked(self): pass
`,
      "test_broken.py": "import missing_module",
    });
    expect(check).toMatchObject({ runners: ["unittest"], failedLoads: ["test_broken.py"], exitCode: 1 });
    expect(check.tests).toEqual([
      "failed test_a.py > Suite > test_fails",
      "passed test_a.py > Suite > test_passes",
      "skipped test_a.py > Suite > test_skipped",
      "failed test_a.py > Suite > test_subtests",
      "expected-failure test_a.py > Suite > test_xfail",
      "failed test_a.py > Setup",
    ]);
    expect(check.findResult("test_fails")).toMatchObject({
      line: 3,
      message: expect.stringContaining("assertion text"),
    });
  });

  test("is reported if the command replaces PYTHONPATH", async () => {
    const check = await runCheck("PYTHONPATH=src python3 -m unittest", {
      "src/prices.py": "TOTAL = 3",
      "test_prices.py": `import unittest, prices
class Prices(unittest.TestCase):
    def test_total(self): self.assertEqual(prices.TOTAL, 3)
`,
    });
    expect(check).toMatchObject({ exitCode: 0, tests: ["passed test_prices.py > Prices > test_total"] });
  });

  test("reports an error in setUpModule as a load failure", async () => {
    const check = await runCheck("python3 -m unittest", {
      "test_a.py": `import unittest
def setUpModule(): raise ValueError()
class Suite(unittest.TestCase):
    def test_blocked(self): pass
`,
    });
    expect(check).toMatchObject({ tests: [], failedLoads: ["test_a.py"] });
  });

  test("runs the user's sitecustomize, and is reported with zero tests", async () => {
    const check = await runCheck(
      "python3 -m unittest",
      { "lib/sitecustomize.py": 'print("customized")' },
      { variables: { PYTHONPATH: "lib" } },
    );
    expect(check).toMatchObject({ runners: ["unittest"], results: [], output: expect.stringContaining("customized") });
  });
});
