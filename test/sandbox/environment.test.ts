import { expect, test } from "vitest";
import { getSandboxVariables } from "../../src/sandbox/environment.ts";

test("a trial adds no pytest option that `-p no:cacheprovider --strict-config` would reject", () => {
  const policy = {
    directories: { root: "/sandbox", scratch: "/sandbox/scratch", networkCache: "/sandbox/scratch/network" },
    network: false,
    workspace: { project: "/project", directory: "/sandbox/copy" },
  };
  expect(getSandboxVariables(policy, { HOME: "/home/user" })).not.toHaveProperty("PYTEST_ADDOPTS");
});
