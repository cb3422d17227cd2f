// Runs commands that are classified as read-only with the real programs, and asserts that no file changes.
import { execFileSync, spawnSync } from "node:child_process";
import { lstatSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, it, onTestFinished } from "vitest";
import { createQuotedCommands, createWrappedScripts, LITERAL_QUOTING_COUNT } from "../../core/gate/shell/generators.ts";
import { getVerdict, isAllowedUnsandboxed } from "../../core/gate/shell/verdict.ts";
import { FIXTURE_SCRIPT } from "../../fixtures/corpus/index.ts";

const seed = 20_261_225;

/** Read-only and writing arguments for each program. In any order, they affect only the working directory. */
const PROGRAM_ARGUMENTS = {
  sort: ["-u", "-o", "-k", "1", "-t", "--", "--output=made", "-uo", "notes.txt", "made"],
  uniq: ["-c", "-f", "1", "--", "-", "notes.txt", "made"],
  sed: ["-n", "-e", "-i", "-s", "p", "w made", "s/a/b/", "s/a/b/w made", "a\\", "--", "notes.txt"],
  awk: ["-F", "-v", "a=1", "{print}", '{print > "made"}', "$1 > 0", "--", "notes.txt"],
  "find docs": ["-name", "-delete", "-print", "-fprint", "made", "-o", "-exec", "ls", "{}", ";", "+"],
  tar: ["-t", "-x", "-O", "-c", "-f", "tf", "xf", "vendor/lib.tar.gz", "made"],
  gzip: ["-c", "-d", "-t", "-k", "--", "logs/old.log.gz", "notes.txt"],
  "git branch": ["-l", "-v", "-d", "--contains", "--sort", "refname", "--", "main", "made"],
  "git tag": ["-l", "-n", "-d", "--points-at", "--format", "--", "v1.0.0", "made"],
  "git config": ["--get", "--unset", "--local", "-l", "--", "user.name", "made"],
  "git stash": ["list", "show", "-q", "--", "--output=made", "notes.txt"],
  "git log": ["-1", "-q", "--grep", "-S", "--", "--output=made", "notes.txt"],
  "git clean": ["-n", "-f", "-e", "-d", "--", "notes.txt"],
};

function readTree(directory: string) {
  // Git refreshes the timestamps in its index while reading.
  const paths = readdirSync(directory, { recursive: true, encoding: "utf8" }).filter((path) => path !== ".git/index");
  return paths.sort().map((path) => {
    const stats = lstatSync(join(directory, path));
    return `${path} ${stats.mode} ${stats.isFile() ? readFileSync(join(directory, path), "base64") : ""}`;
  });
}

it("leaves a project unchanged when commands classified as read-only are executed", { tags: "linux" }, async () => {
  const project = mkdtempSync(join(tmpdir(), "pi-plan-reads-"));
  onTestFinished(() => rmSync(project, { recursive: true }));
  execFileSync("bash", [FIXTURE_SCRIPT, project]);
  const before = readTree(project);
  const env = { PATH: process.env.PATH, HOME: project, GIT_CONFIG_NOSYSTEM: "1" };

  const words = fc
    .constantFrom(...Object.entries(PROGRAM_ARGUMENTS))
    .chain(([program, choices]) =>
      fc
        .array(fc.constantFrom(...choices), { minLength: 1, maxLength: 4 })
        .map((args) => [...program.split(" "), ...args]),
    );
  const reads = createWrappedScripts(createQuotedCommands(words, LITERAL_QUOTING_COUNT)).filter(
    (command) => isAllowedUnsandboxed(command) && getVerdict(command) === "reads",
  );
  await fc.assert(
    fc.property(reads, (command) => {
      spawnSync("bash", ["-c", command], { cwd: project, env, stdio: "ignore", timeout: 5000 });
      expect(readTree(project)).toEqual(before);
    }),
    // Once the project has changed, shrinking is meaningless: every case would fail.
    { seed, numRuns: 250, endOnFailure: true },
  );
});
