// Installs the locked packages if any is missing, so that any npm script can be the first command in a fresh clone.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";

interface LockedPackage {
  readonly version: string;
  /** True for a package that npm may skip, such as a binary for another platform. */
  readonly optional?: boolean;
}

const readJson = (file: string) => (existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : undefined);

const isUpToDate = Object.entries<LockedPackage>(readJson("package-lock.json").packages).every(
  ([directory, { version, optional }]) =>
    directory === "" || optional || readJson(`${directory}/package.json`)?.version === version,
);

if (!isUpToDate) {
  console.error("Installing the packages in package-lock.json.");
  // On Windows npm is a .cmd file, which needs a shell. Its output goes to stderr: stdout belongs to the next command.
  const { status } = spawnSync("npm install --no-save --include=dev --ignore-scripts --no-audit --no-fund", {
    shell: true,
    stdio: ["ignore", process.stderr, process.stderr],
  });
  process.exitCode = status ?? 1;
}
