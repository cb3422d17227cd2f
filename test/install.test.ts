// Tests each installation method on a copy of the checkout, up to the build of an approved plan.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { homedir } from "node:os";
import path from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { root } from "../scripts/paths.ts";
import { Directory } from "./support/directory.ts";
import { callTool, createE2eFixture } from "./support/e2e-fixture.ts";

const runProgram = async (cwd, command, ...args) => (await promisify(execFile)(command, args, { cwd })).stdout;

const shelf = Directory.createTemporary();
const repository = shelf.createSubdirectory("owner/pi-plan");
const tarball = shelf.resolve("pi-plan.tgz");
const unpacked = shelf.createSubdirectory("package");

beforeAll(async () => {
  const files = await runProgram(root, "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard");
  for (const file of files.split("\0").filter((file) => file && existsSync(path.join(root, file)))) {
    cpSync(path.join(root, file), repository.resolve(file));
  }
  const author = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
  await runProgram(repository.path, "git", "init");
  await runProgram(repository.path, "git", "add", ".");
  await runProgram(repository.path, "git", ...author, "commit", "--no-verify", "-m", "Release");

  symlinkSync(path.join(root, "node_modules"), repository.resolve("node_modules"));
  const packed = await runProgram(repository.path, "npm", "pack", "--silent");
  cpSync(repository.resolve(packed.trim()), tarball);
  await runProgram(shelf.path, "tar", "-xzf", tarball);
});

afterAll(() => shelf.remove());

/** Creates a fixture without pi-plan, in which npm uses the user's registry and cache. */
function createEmptyFixture() {
  const npmSettings = Object.entries(process.env).filter(([name]) =>
    /^(npm_config_|NODE_EXTRA_CA)|_proxy$/i.test(name),
  );
  return createE2eFixture({ loadPlan: false, env: { ...Object.fromEntries(npmSettings), HOME: homedir() } });
}

async function install({ pi }, ...args) {
  const { code, stderr } = await pi.command("install", ...args);
  expect(code, stderr).toBe(0);
}

async function serveGit() {
  const server = createServer((socket) => {
    const options = ["--inetd", "--export-all", "--log-destination=none", `--base-path=${shelf.path}`];
    const daemon = spawn("git", ["daemon", ...options], { stdio: ["pipe", "pipe", "ignore"] });
    socket.pipe(daemon.stdin);
    daemon.stdout.pipe(socket);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return `git://127.0.0.1:${server.address().port}`;
}

const createBuildScript = [
  callTool("write", { path: "early.txt", content: "too soon" }),
  callTool("submit_plan", { plan: "# Greet\n\n## Steps\n\n1. Write **hello** to `hello.txt`.\n" }),
  callTool("write", { path: "hello.txt", content: "hello" }),
  "The greeting is written.",
];

const listTextFiles = (project) => project.listFiles().filter((file) => /^\w+\.txt$/.test(file));

async function expectBuildOverRpc({ pi, model, project }, ...args) {
  model.script(...createBuildScript);
  const rpc = await pi.rpc(...args);
  await rpc.prompt("/plan Write a greeting");
  const review = await rpc.waitForConfirm();
  expect(listTextFiles(project)).toEqual([]);
  review.answer(true);
  await rpc.waitUntilSettled();
  expect(listTextFiles(project)).toEqual(["hello.txt"]);
}

async function expectBuildInTerminal({ pi, model, project }) {
  model.script(...createBuildScript);
  const terminal = await pi.terminal();
  terminal.submit("/plan Write a greeting");
  await terminal.waitForText("y approve");
  expect(listTextFiles(project)).toEqual([]);
  await terminal.pressUntil("y", "The greeting is written.");
  expect(listTextFiles(project)).toEqual(["hello.txt"]);
}

test("the tarball contains only the bundle, its licences and the docs", () => {
  const files = unpacked.listFiles().filter((file) => !/^(docs\/.+|dist\/.+-\w{8}\.mjs)$/.test(file));

  expect(files).toEqual([
    "CHANGELOG.md",
    "LICENSE",
    "README.md",
    "dist/THIRD-PARTY-LICENSES.txt",
    "dist/manifest.json",
    "dist/mutant-worker.mjs",
    ...["go", "java", "javascript", "python", "ruby", "rust", "tsx", "typescript"].map(
      (name) => `dist/tree-sitter-${name}.wasm`,
    ),
    "dist/tree-sitter.wasm",
    "index.ts",
    "package.json",
  ]);
});

test("it installs from the tarball", async () => {
  const user = await createEmptyFixture();
  await install(user, `npm:pi-plan@file:${tarball}`);
  await expectBuildInTerminal(user);
});

test("it installs from a git URL, and builds itself", async () => {
  const user = await createEmptyFixture();
  await install(user, `git:${await serveGit()}/owner/pi-plan`);
  await expectBuildInTerminal(user);
});

test("it installs from a built checkout", async () => {
  const user = await createEmptyFixture();
  await install(user, path.relative(user.project.path, repository.path));
  await expectBuildInTerminal(user);
});

test("it installs for one project", async () => {
  const user = await createEmptyFixture();
  await install(user, "-l", path.relative(user.project.path, unpacked.path));
  await expectBuildOverRpc(user, "--approve");
});

test("it runs once without being installed", async () => {
  const user = await createEmptyFixture();
  await expectBuildOverRpc(user, "--no-extensions", "-e", path.relative(user.project.path, unpacked.path));
});
