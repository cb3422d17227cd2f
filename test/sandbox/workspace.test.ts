import { execFileSync } from "node:child_process";
import fs from "node:fs";
import net from "node:net";
import { createLocalBashOperations, getAgentDir } from "@earendil-works/pi-coding-agent";
import { quote } from "shell-quote";
import { describe, expect, onTestFinished, test } from "vitest";
import { openSandbox } from "../../src/sandbox/index.ts";
import { openWorkspace } from "../../src/sandbox/workspace/index.ts";
import { createTestDirectory } from "../support/cleanup.ts";

const { sandbox: available } = await openSandbox({
  cwd: process.cwd(),
  env: process.env,
  agentDirectory: getAgentDir(),
});
available?.close();
// In CI a missing sandbox is a failure.
const lacksSandbox = available?.name !== "bubblewrap" && process.env.CI !== "true";
const hasOverlays = !lacksSandbox && execFileSync("bwrap", ["--help"], { encoding: "utf8" }).includes("--overlay");

const file = (text, mode = 0o100644) => ({ bytes: Buffer.from(text), mode });

function createProject(kind, files) {
  const root = createTestDirectory();
  const [project, home, tmp] = ["my, project:1", "home", "tmp"].map((name) => root.createSubdirectory(name));
  for (const [name, text] of Object.entries(files)) project.write(name, text);
  const env = { PATH: process.env.PATH, HOME: home.path, TMPDIR: tmp.path };
  if (kind === "bound copy") {
    const real = execFileSync("which", ["bwrap"], { encoding: "utf8" }).trim();
    root.write(
      "old/bwrap",
      `#!/bin/sh\ncase "$*" in *--overlay*) echo "bwrap: Unknown option" >&2; exit 1;; esac\nexec ${real} "$@"\n`,
    );
    env.PATH = `${root.resolve("old")}:${env.PATH}`;
  }
  const open = async (replacements = {}, options = {}) => {
    const isSandboxed = kind !== "plain copy";
    const workspace = await openWorkspace({
      project: project.path,
      cwd: project.path,
      env,
      agentDirectory: root.resolve("agent"),
      isSandboxed,
      touchedPaths: [],
      stagedPaths: [],
      committedPaths: [],
      runShell: (script, { shellPath, cwd, ...rest }) =>
        createLocalBashOperations({ shellPath }).exec(script, cwd, rest),
      replacements: new Map(Object.entries(replacements)),
      ...options,
    });
    onTestFinished(() => workspace[Symbol.asyncDispose]());
    const run = async (command, timeoutSeconds = 20) => {
      const { exitCode, output } = await workspace.run(command, { timeoutSeconds, usesAdapters: true });
      return { exitCode, output };
    };
    return { workspace, run };
  };
  return { root, project, home, tmp, env, open };
}

const KINDS = [...(hasOverlays ? ["overlay"] : []), ...(lacksSandbox ? [] : ["bound copy"]), "plain copy"];

describe.for(KINDS)("a workspace as %s", (kind) => {
  test("has the files put in place, keeps what a command writes, and leaves the project alone", async () => {
    const files = {
      "src/a.js": "new",
      "src/-new/deep/b\n.js": "new",
      "node_modules/x.js": "dependency",
      "was a file/c": "c",
    };
    const { project, tmp, open } = createProject(kind, files);
    const { workspace, run } = await open({
      "src/a.js": file("old "),
      "src/-new/deep/b\n.js": undefined,
      "gone/run.sh": file("#!/bin/sh\nprintf 'ran '", 0o100755),
      link: file("node_modules/x.js", 0o120000),
      "was a file/c": undefined,
      "was a file": file("file "),
    });

    const first = await run(
      "cat src/a.js 'was a file'; gone/run.sh; cat link; ls src; echo built > out; rm -r node_modules; exit 3",
    );
    expect(first).toEqual({ exitCode: 3, output: "old file ran dependencya.js\n" });
    expect(await run("cat out; test ! -e node_modules")).toEqual({ exitCode: 0, output: "built\n" });

    await workspace[Symbol.asyncDispose]();
    expect(Object.fromEntries(project.listFiles().map((name) => [name, project.read(name)]))).toEqual(files);
    expect(fs.readdirSync(tmp.path)).toEqual([]);
  });

  test("starts commands in the working directory, and only files put back look newer than what was built", async () => {
    const { project, open } = createProject(kind, { "api/same.c": "", "api/a.c": "new", "api/a.o": "" });
    fs.utimesSync(project.resolve("api/same.c"), 1, 1);
    const { run } = await open({ "api/a.c": file("old") }, { cwd: project.resolve("api") });
    expect((await run("find . -type f -newer a.o")).output).toBe("./a.c\n");
    const second = Number((await run("date -r a.c +%s")).output);
    expect(second).toBeGreaterThan(Math.floor(fs.statSync(project.resolve("api/a.c")).mtimeMs / 1000));
  });

  test("never replaces a file through a link", async () => {
    const { project, home, open } = createProject(kind, {});
    home.write("a", "mine");
    fs.symlinkSync(home.path, project.resolve("lib"));
    await expect(open({ "lib/a": undefined })).rejects.toThrow("behind a symbolic link");
    const { run } = await open({ "lib/a": file("directory"), lib: undefined });
    expect([(await run("cat lib/a")).output, home.read("a")]).toEqual(["directory", "mine"]);
  });

  test("a command that is cut off has no result", async () => {
    const { run } = await createProject(kind, {}).open();
    await expect(run("sleep 60", 0.2)).rejects.toThrow("timeout");
  });
});

describe.for(KINDS.slice(0, -1))("in a sandbox, a workspace as %s", (kind) => {
  test("is where the project's own path leads, and reaches no other file, port or socket", async () => {
    const { root, project, home, open } = createProject(kind, { a: "new" });
    const servers = [[0, "127.0.0.1"], [root.resolve("socket")]].map((address) =>
      net.createServer((socket) => socket.end()).listen(...address),
    );
    onTestFinished(() => servers.forEach((server) => void server.close()));
    const { run } = await open({ a: file("old") });

    expect((await run(quote(["cat", project.resolve("a")]))).output).toBe("old");
    await run(`echo x > ${quote([root.resolve("escaped")])}; echo x > ~/escaped`);
    expect([root.has("escaped"), home.has("escaped")]).toEqual([false, false]);
    for (const address of servers.map((server) => server.address())) {
      const script = `net.connect(${JSON.stringify(address.port ?? address)})`;
      expect((await run(quote([process.execPath, "-e", script]))).output).toMatch(/ECONNREFUSED|EAFNOSUPPORT/);
    }
  });
});

test.runIf(hasOverlays)(
  "with an overlay nothing is copied, and caches in the home directory stay warm and writable",
  async () => {
    const { home, tmp, open } = createProject("overlay", { "large.bin": "x" });
    home.write(".cache/warm", "warm");
    const { run } = await open();
    expect(await run('test -z "$XDG_CACHE_HOME" && cd ~/.cache && touch lock && cat warm')).toEqual({
      exitCode: 0,
      output: "warm",
    });
    expect(
      execFileSync("find", [tmp.path, "-name", "work", "-prune", "-o", "-name", "large.bin", "-print"]),
    ).toHaveLength(0);
  },
);

test.runIf(hasOverlays)(
  "a cache that a variable places stays warm in the home directory, and moves from elsewhere",
  async () => {
    const { root, home, env, open } = createProject("overlay", {});
    home.write("caches/warm", "");
    root.write("home-disk/warm", "");
    fs.symlinkSync(root.resolve("home-disk"), home.resolve("link"));
    const places = {
      XDG_CACHE_HOME: home.resolve("caches"),
      GOCACHE: home.resolve("link"),
      RUFF_CACHE_DIR: root.resolve("home-disk"),
    };
    const { run } = await open({}, { env: { ...env, ...places } });
    const look = async (name) => (await run(`mkdir -p "$${name}" && cd "$${name}" && touch lock && ls`)).output;
    expect([await look("XDG_CACHE_HOME"), await look("GOCACHE"), await look("RUFF_CACHE_DIR")]).toEqual([
      "lock\nwarm\n",
      "lock\n",
      "lock\n",
    ]);
    expect(home.has("caches/lock")).toBe(false);
  },
);

test("in a plain copy, a check that names the project's path is not tried, however it spells it", async () => {
  const { root, project, home, open } = createProject("plain copy", {});
  fs.symlinkSync(project.path, home.resolve("link"));
  const { run } = await open();
  for (const path of [quote([project.path]), "~/link", '"$HOME"/link', root.resolve("home/link")])
    await expect(run(`touch ${path}/ran`)).rejects.toThrow("project's path");
  expect([project.listFiles(), (await run("/bin/sh -c 'ls ./ > /dev/null'")).exitCode]).toEqual([[], 0]);
});
