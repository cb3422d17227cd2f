import { spawnSync } from "node:child_process";
import { chmodSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { root } from "../../scripts/paths.ts";
import { createTestDirectory } from "../support/cleanup.ts";

const NPM_EXIT_CODE = 3;

test.for([
  ["at its locked version", { "node_modules/installed": { version: "1.0.0" } }, 0],
  ["optional and absent", { "node_modules/absent": { version: "1.0.0", optional: true } }, 0],
  ["at another version", { "node_modules/installed": { version: "2.0.0" } }, NPM_EXIT_CODE],
  ["absent", { "node_modules/absent": { version: "1.0.0" } }, NPM_EXIT_CODE],
])("runs npm only if needed when a package is %s", { tags: "posix" }, ([, packages, expectedStatus]) => {
  const clone = createTestDirectory();
  clone.write("package-lock.json", JSON.stringify({ packages: { "": { version: "1.0.0" }, ...packages } }));
  clone.write("node_modules/installed/package.json", '{"version":"1.0.0"}');
  clone.write("bin/npm", `#!/bin/sh\necho installing\nexit ${NPM_EXIT_CODE}\n`);
  chmodSync(clone.resolve("bin/npm"), 0o755);

  const result = spawnSync(process.execPath, [path.join(root, "scripts/install-packages.ts")], {
    cwd: clone.path,
    encoding: "utf8",
    env: { PATH: clone.resolve("bin") },
  });

  expect(result).toMatchObject({ status: expectedStatus, stdout: "" });
});
