import { expect, test } from "vitest";
import { findRoleRule } from "../../../../src/core/verification/test-files/file-roles.ts";

test.for([
  ["tests/__pycache__/test_cart.cpython-313-pytest-9.0.3.pyc", undefined],
  ["tests/.pytest_cache/v/cache/lastfailed", undefined],
  ["test/tsconfig.tsbuildinfo", undefined],
  ["tests/cache/test_expiry.py", "test"],
])("a tool's cache in a test directory is no test: %s", ([path, expectedRole]) => {
  expect(findRoleRule(path)?.role).toBe(expectedRole);
});
