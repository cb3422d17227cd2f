import { spawnSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { basename } from "node:path";
import { expect, test } from "vitest";
import { createTemporaryDirectory, pruneTemporaryDirectories } from "../../src/fs/temporary-directories.ts";
import { createTestDirectory } from "../support/cleanup.ts";

const MODULE_URL = new URL("../../src/fs/temporary-directories.ts", import.meta.url).href;

/** Runs `statements` in a process that has created `directory` in `root`/tmp, and then kills that process. */
function createInKilledProcess(root, statements = "") {
  const script = `import * as fs from "node:fs"; import * as temporary from "${MODULE_URL}";
    const [agentDir, parent] = process.argv.slice(1);
    const directory = temporary.createTemporaryDirectory(agentDir, parent);
    ${statements}; process.kill(process.pid, "SIGKILL");`;
  spawnSync(process.execPath, [
    "--input-type=module",
    "-e",
    script,
    root.resolve("agent"),
    root.createSubdirectory("tmp").path,
  ]);
}

test("pruning removes the directories of a killed process, and keeps those of a running one", async () => {
  const root = createTestDirectory();
  createInKilledProcess(root, "fs.mkdirSync(directory + '/work', { mode: 0 })");
  const name = basename(createTemporaryDirectory(root.resolve("agent"), root.resolve("tmp")));
  expect(readdirSync(root.resolve("tmp"))).toHaveLength(2);
  await pruneTemporaryDirectories(root.resolve("agent"));
  expect(["tmp", "agent/pi-plan/temporary"].map((path) => readdirSync(root.resolve(path)))).toEqual([[name], [name]]);
});

test("pruning keeps an unregistered directory", async () => {
  const root = createTestDirectory();
  createInKilledProcess(root, "temporary.unregisterTemporaryDirectory(agentDir, directory)");
  await pruneTemporaryDirectories(root.resolve("agent"));
  expect(readdirSync(root.resolve("tmp"))).toHaveLength(1);
});

test.each([
  ["of another PID namespace", () => ({ pidNamespace: "another container" })],
  ["that names another directory", (root) => ({ directory: root.createSubdirectory("documents").path })],
])("pruning does not act on a registration %s", async (_, getOverrides) => {
  const root = createTestDirectory();
  createInKilledProcess(root);
  const file = `agent/pi-plan/temporary/${readdirSync(root.resolve("tmp"))[0]}`;
  const registration = { ...JSON.parse(root.read(file)), ...getOverrides(root) };
  root.write(file, JSON.stringify(registration));
  await pruneTemporaryDirectories(root.resolve("agent"));
  expect(existsSync(registration.directory)).toBe(true);
});
