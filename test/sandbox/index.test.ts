import { execFileSync } from "node:child_process";
import fs from "node:fs";
import net from "node:net";
import os from "node:os";
import path from "node:path";
import { createLocalBashOperations } from "@earendil-works/pi-coding-agent";
import * as fc from "fast-check";
import { quote } from "shell-quote";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { openSandbox } from "../../src/sandbox/index.ts";

const NODE_MODULES = path.resolve(import.meta.dirname, "../../node_modules");

/** Creates sibling project, home and temporary directories, and writes `files` to the project. */
function createFixture(files = {}) {
  const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "sandbox test-")));
  onTestFinished(() => fs.rmSync(root, { recursive: true, force: true }));
  const [project, home, tmp] = ["project", "home", "tmp"].map((name) => path.join(root, name));
  for (const directory of [project, home, tmp]) fs.mkdirSync(directory);
  const writeFile = (file, text) => {
    const target = path.resolve(project, file);
    fs.mkdirSync(path.dirname(target), { recursive: true });
    fs.writeFileSync(target, text, { mode: 0o755 });
    return target;
  };
  for (const [file, text] of Object.entries(files)) writeFile(file, text);
  const env = { PATH: process.env.PATH, HOME: home, TMPDIR: tmp, LANG: "C.UTF-8", NO_COLOR: "1" };
  const listFiles = () => [project, home].flatMap((directory) => fs.readdirSync(directory, { recursive: true })).sort();
  return { root, agentDirectory: path.join(root, "agent"), project, home, tmp, env, writeFile, listFiles };
}

/** Opens a sandbox, and runs commands in it the way Pi's bash tool does. */
async function openTestSandbox(fixture = createFixture(), shellPath = undefined) {
  const { sandbox, reason } = await openSandbox({
    cwd: fixture.project,
    env: fixture.env,
    agentDirectory: fixture.agentDirectory,
    shellPath,
  });
  if (!sandbox) throw new Error(reason);
  onTestFinished(() => sandbox.close());
  const run = async (command, { network = false, ...options } = {}) => {
    const chunks = [];
    const onData = (chunk) => chunks.push(chunk);
    const line = sandbox.wrapCommand(command, { network });
    const bash = createLocalBashOperations({ shellPath });
    const { exitCode } = await bash.exec(line, fixture.project, { env: fixture.env, onData, ...options });
    return { exitCode, output: Buffer.concat(chunks).toString() };
  };
  return { ...fixture, sandbox, run };
}

async function listen(...address) {
  const server = net.createServer((socket) => socket.end("hello"));
  onTestFinished(() => void server.close());
  await new Promise((resolve) => server.listen(...address, resolve));
  return server.address();
}

const formatNodeCommand = (script) => quote([process.execPath, "-e", script]);
const formatConnectCommand = (target) =>
  formatNodeCommand(`net.connect(${JSON.stringify(target)}).pipe(process.stdout)`);

function findProcesses(marker) {
  return fs.readdirSync("/proc").filter((id) => {
    try {
      return fs.readFileSync(`/proc/${id}/cmdline`, "utf8").startsWith(marker);
    } catch {
      return false;
    }
  });
}

describe("bubblewrap", { tags: "bubblewrap" }, () => {
  describe.each([{ network: false }, { network: true }])("with network $network", ({ network }) => {
    test("reads work, and only the scratch directory is writable", async () => {
      const { run, sandbox, project, listFiles } = await openTestSandbox(createFixture({ "a.txt": "one\n" }));
      expect(await run("cat a.txt", { network })).toEqual({ exitCode: 0, output: "one\n" });
      const writes = [
        "echo two > a.txt",
        "rm a.txt",
        "mkdir ~/new",
        "touch /dev/new",
        'touch "$TMPDIR/../new"',
        'ln -s "$PWD/a.txt" "$TMPDIR/link" && echo two > "$TMPDIR/link"',
        formatNodeCommand('fs.mkdirSync("dist/lib", { recursive: true })'),
      ];
      for (const command of writes) {
        const { exitCode, output } = await run(command, { network });
        expect([command, exitCode, sandbox.detectDenial(output)]).toEqual([command, 1, "write"]);
      }
      await run('echo kept > "$TMPDIR/note"', { network });
      expect(fs.readFileSync(path.join(sandbox.directories.scratch, "note"), "utf8")).toBe("kept\n");
      expect([listFiles(), fs.readFileSync(path.join(project, "a.txt"), "utf8")]).toEqual([["a.txt"], "one\n"]);
    });

    test("exit codes and stdin are as without a sandbox", async () => {
      const { run } = await openTestSandbox();
      const commands = ["exit 42", "no-such-program", "kill -TERM $$", "cat"];
      const results = await Promise.all(commands.map((command) => run(command, { network })));
      expect(results.map((result) => result.exitCode)).toEqual([42, 127, 143, 0]);
    });

    test("an abort kills every process of the command", async () => {
      const { run } = await openTestSandbox();
      const marker = `sleeper-${crypto.randomUUID()}`;
      const abort = new AbortController();
      const running = run(`(exec -a ${marker} sleep 60) | (exec -a ${marker} sleep 60)`, {
        network,
        signal: abort.signal,
      });
      await vi.waitFor(() => expect(findProcesses(marker)).toHaveLength(2), 10_000);
      abort.abort();
      await expect(running).rejects.toThrow("aborted");
      await vi.waitFor(() => expect(findProcesses(marker)).toEqual([]), 10_000);
    });

    test("a timeout rejects with a timeout error", async () => {
      const { run } = await openTestSandbox();
      await expect(run("sleep 60 | cat", { network, timeout: 0.2 })).rejects.toThrow("timeout");
    });

    test("nothing runs once the sandbox is closed", async () => {
      const { run, sandbox } = await openTestSandbox();
      sandbox.close();
      expect(await run("echo ran-$?", { network })).toEqual({
        exitCode: 1,
        output: expect.not.stringContaining("ran-0"),
      });
    });
  });

  test("servers outside are reachable only with the network", async () => {
    const { run, sandbox, root } = await openTestSandbox();
    const { port } = await listen(0, "127.0.0.1");
    for (const target of [{ path: await listen(path.join(root, "s.sock")) }, { host: "127.0.0.1", port }]) {
      expect(sandbox.detectDenial((await run(formatConnectCommand(target))).output)).toBe("network");
      expect(await run(formatConnectCommand(target), { network: true })).toEqual({ exitCode: 0, output: "hello" });
    }
  });

  test("a test suite can listen on loopback and spawn child processes", async () => {
    const { run } = await openTestSandbox();
    const script = `const server = net.createServer((socket) => socket.end(child_process.execSync("echo hi")));
      server.listen(0, "127.0.0.1", () => net.connect(server.address().port, "127.0.0.1")
        .on("end", () => server.close()).pipe(process.stdout))`;
    expect(await run(formatNodeCommand(script))).toEqual({ exitCode: 0, output: "hi\n" });
  });

  test("other processes are visible only with the network, and the wrapper does not repeat the command", async () => {
    const { run } = await openTestSandbox();
    const command = `test -d /proc/${process.pid}/task/${process.pid} && grep -c node /proc/${process.pid}/cmdline`;
    expect((await run(command)).exitCode).toBe(1);
    expect((await run(command, { network: true })).exitCode).toBe(0);
    expect((await run("grep -c needle /proc/$PPID/cmdline", { network: true })).output).toBe("0\n");
  });

  test("root keeps no capabilities and cannot change the kernel's settings", async () => {
    const { run } = await openTestSandbox();
    const { output } = await run("grep CapEff /proc/self/status; test -w /proc/sys/kernel/hostname; echo $?");
    expect(output).toMatch(/^CapEff:\s+0+\n1\n$/);
  });

  test.each(["../sockets.bpf", "../preload-offline.cjs", ".network-cache", ".", ".."])(
    "%s is recreated after its deletion from the scratch directory",
    async (name) => {
      const { run, sandbox } = await openTestSandbox();
      fs.rmSync(path.join(sandbox.directories.scratch, name), { recursive: true });
      expect(await run(`touch "$TMPDIR/a" && ${formatNodeCommand("console.log(1)")}`)).toEqual({
        exitCode: 0,
        output: "1\n",
      });
    },
  );

  test("a symlink that replaces the scratch directory does not make its target writable", async () => {
    const { run, sandbox, project, listFiles } = await openTestSandbox();
    fs.rmSync(sandbox.directories.scratch, { recursive: true });
    fs.symlinkSync(project, sandbox.directories.scratch);
    expect([(await run('touch "$TMPDIR/a"')).exitCode, listFiles()]).toEqual([0, []]);
  });

  test("a command waits while a file is being written", async () => {
    const { run, sandbox } = await openTestSandbox();
    const resumeCommands = sandbox.pauseCommands();
    const paused = run('cat "$TMPDIR/a"');
    await expect(run("true", { timeout: 0.3 })).rejects.toThrow("timeout");
    fs.writeFileSync(path.join(sandbox.directories.scratch, "a"), "written");
    resumeCommands();
    expect(await paused).toEqual({ exitCode: 0, output: "written" });
  });

  test("any command text reaches the shell unchanged", async () => {
    // This shell runs the wrapper and the probe, and prints any other command instead.
    const script =
      '#!/bin/bash\n[[ $2 = *PI_PLAN_COMMAND* || $2 = *sandboxed* ]] && exec -a "$0" /bin/bash "$@"\nprintf %s "$2"';
    const fixture = createFixture();
    const { run } = await openTestSandbox(fixture, fixture.writeFile("../printing-shell", script));
    const specialCharacters = fc.constantFrom(..."'\"\\`$!\n\r\t #&;|<>(){}[]*?~=:,%a-é日😀\u0001\u007f\u2028");
    const unit = fc.oneof(
      { arbitrary: specialCharacters, weight: 5 },
      fc.string({ unit: "binary", minLength: 1, maxLength: 1 }),
    );
    const texts = fc.string({ unit }).filter((text) => !text.includes("\0"));
    const expectUnchanged = async (text) => {
      expect(await run(text)).toEqual({ exitCode: 0, output: text });
    };
    await fc.assert(fc.asyncProperty(texts, expectUnchanged), { seed: 1, numRuns: 100 });
  });

  test("a 64 KiB command full of quotes runs", async () => {
    const { run } = await openTestSandbox();
    const command = 'printf %s "$BASH_EXECUTION_STRING" #!'.padEnd(64 * 1024, "'");
    expect(await run(command)).toEqual({ exitCode: 0, output: command });
  });

  test("a NUL, which a shell would drop, is refused", async () => {
    const { sandbox } = await openTestSandbox();
    expect(() => sandbox.wrapCommand("l\0s", { network: false })).toThrow("NUL");
  });

  test("Pi's shellPath is the shell inside", async () => {
    const { run } = await openTestSandbox(createFixture(), "/bin/sh");
    expect((await run('echo "$0"')).output).toBe("/bin/sh\n");
  });

  test("caches move to the scratch directory, and the user's options and installations are preserved", async () => {
    const fixture = createFixture();
    const corepack = path.dirname(fixture.writeFile("../home/.cache/node/corepack/pnpm", ""));
    const { run, sandbox } = await openTestSandbox({
      ...fixture,
      env: { ...fixture.env, NODE_OPTIONS: "--no-warnings" },
    });
    const inside = JSON.parse((await run(formatNodeCommand("console.log(JSON.stringify(process.env))"))).output);
    expect(inside).toMatchObject({
      TMPDIR: sandbox.directories.scratch,
      XDG_CACHE_HOME: expect.stringContaining(sandbox.directories.scratch),
      npm_config_cache: expect.stringContaining(sandbox.directories.scratch),
      PYTEST_ADDOPTS: expect.stringContaining(sandbox.directories.scratch),
      NODE_OPTIONS: expect.stringMatching(/^--no-warnings /),
      COREPACK_HOME: corepack,
      GIT_OPTIONAL_LOCKS: "0",
    });
    expect(inside).not.toHaveProperty("PI_PLAN_COMMAND");
  });

  test("a script cannot change the cache that commands with the network run from", async () => {
    const { run, sandbox } = await openTestSandbox();
    const { output: cache } = await run('mkdir "$npm_config_cache" && printf %s "$npm_config_cache"', {
      network: true,
    });
    expect(sandbox.detectDenial((await run(quote(["touch", `${cache}/untrusted`]))).output)).toBe("write");
  });

  test("vitest runs with a config file in a project where it has never run", async () => {
    const fixture = createFixture({
      "package.json": '{ "type": "module" }',
      "vitest.config.ts": "export default { test: { globals: true as boolean } };",
      "sum.test.ts": 'test("adds", () => expect(1 + 2).toBe(3));',
      "node_modules/.keep": "",
    });
    const { run, listFiles } = await openTestSandbox(fixture);
    const before = listFiles();
    const result = await run(quote([process.execPath, path.join(NODE_MODULES, "vitest/vitest.mjs"), "run"]));
    expect(result).toEqual({ exitCode: 0, output: expect.stringContaining("1 passed") });
    expect(listFiles()).toEqual(before);
  });

  test.for([
    ["vitest --typecheck", "vitest run --typecheck.only", "1 passed"],
    ["an incremental tsc", "tsc && echo checked", "checked"],
    ["jest --coverage", "jest --coverage plain 2>&1", /^(?!.*Failed to write).*1 passed/s],
    ["turbo", "turbo run test && turbo run test --force", "1 successful"],
  ])("%s passes, and the project is unchanged", async ([, command, expectedOutput]) => {
    const fixture = createFixture({
      "package.json": '{ "name": "root", "packageManager": "npm@11.0.0", "scripts": { "test": "true" } }',
      "turbo.json": '{ "tasks": { "test": {} } }',
      "tsconfig.json": '{ "compilerOptions": { "incremental": true, "noEmit": true, "lib": ["es5"] } }',
      "sum.test-d.ts": 'declare const test: any;\ntest("compiles", () => {});',
      "plain.test.js": 'test("runs", () => {});',
    });
    fixture.env.PATH = `${path.join(NODE_MODULES, ".bin")}:${fixture.env.PATH}`;
    const { run, listFiles } = await openTestSandbox(fixture);
    const before = listFiles();
    expect(await run(command)).toEqual({ exitCode: 0, output: expect.stringMatching(expectedOutput) });
    expect(listFiles()).toEqual(before);
  });

  test("a Node program reads existing caches and its own writes to them, which reach no command with the network", async () => {
    const { run, project } = await openTestSandbox(
      createFixture({ "node_modules/.cache/a": "old", "node_modules/.cache/b": "old" }),
    );
    const write = `fs.writeFileSync("node_modules/.cache/a", "new"); fs.promises.writeFile(".eslintcache", "{}")`;
    const read = formatNodeCommand(
      `for (const name of "ab") console.log(fs.readFileSync("node_modules/.cache/" + name, "utf8"))`,
    );
    expect(await run(`${formatNodeCommand(write)} && ${read}`)).toEqual({ exitCode: 0, output: "new\nold\n" });
    expect((await run(read, { network: true })).output).toBe("old\nold\n");
    expect(fs.readFileSync(path.join(project, "node_modules/.cache/a"), "utf8")).toBe("old");
  });

  test.for([
    'fs.writeFileSync("coverage/index.js", "")',
    'fs.writeFileSync("node_modules/a/index.js", "")',
    'fs.writeFileSync("node_modules/.cache/../../a.js", "")',
    'fs.writeFileSync(".eslintcache", ""); fs.copyFileSync(".eslintcache", "a.js")',
    'fs.rmSync("a.js")',
  ])("a Node program's write to a source file fails: %s", async (script) => {
    const files = { "a.js": "", "coverage/index.js": "", "node_modules/a/index.js": "", "node_modules/.cache/a": "" };
    const { run } = await openTestSandbox(createFixture(files));
    expect(await run(formatNodeCommand(script))).toEqual({
      exitCode: 1,
      output: expect.stringMatching(/read-only file system/i),
    });
  });

  test("here-documents, mktemp and process substitution work", async () => {
    const { run } = await openTestSandbox();
    const command = 'cat > "$(mktemp -d)/a" <<END && diff <(cat "$TMPDIR"/*/a) <(cat <<< one) && echo same\none\nEND';
    expect(await run(command)).toEqual({ exitCode: 0, output: "same\n" });
  });

  test("Java keeps its temporary files in the scratch directory", { tags: "java" }, async () => {
    const { run, sandbox } = await openTestSandbox();
    const { output } = await run("java -XshowSettings:properties -version");
    expect(output).toContain(`java.io.tmpdir = ${sandbox.directories.scratch}\n`);
  });

  test("a closed WAL database is detected, and the immutable=1 workaround succeeds", { tags: "sqlite3" }, async () => {
    const { run, sandbox, project } = await openTestSandbox();
    execFileSync("sqlite3", ["a.db", "pragma journal_mode=wal; create table birds(name)"], { cwd: project });
    expect(sandbox.detectDenial((await run("sqlite3 a.db 'select * from birds'")).output)).toBe("database");
    expect((await run("sqlite3 -readonly 'file:a.db?immutable=1' .tables")).output).toBe("birds\n");
  });

  test("ssh reads the machine's settings as it does outside, drop-ins included", { tags: "ssh" }, async () => {
    const { run, env } = await openTestSandbox();
    // -G prints the settings, and connects to nothing.
    const outside = execFileSync("ssh", ["-G", "-T", "127.0.0.1"], { env, encoding: "utf8" });
    expect(await run("ssh -G -T 127.0.0.1", { network: true })).toEqual({ exitCode: 0, output: outside });
  });

  test("code with the network cannot write through another process's /proc root", async () => {
    const { run, project, listFiles } = await openTestSandbox();
    await run(quote(["touch", `/proc/${process.pid}/root${project}/a`]), { network: true });
    expect(listFiles()).toEqual([]);
  });

  test("ordinary output is not detected as a denial", async () => {
    const { sandbox } = await openTestSandbox();
    expect(sandbox.detectDenial("cat: x: No such file or directory\nconst EROFS = 30;\nreadonly name")).toBeUndefined();
  });

  test("closing removes everything, including read-only directories, and follows no symlink", async () => {
    const { run, sandbox, tmp, listFiles } = await openTestSandbox(createFixture({ "a.txt": "" }));
    await run('ln -s "$PWD" "$TMPDIR/link" && cd "$TMPDIR" && mkdir -p a/b && touch a/b/c && chmod 0 a/b a');
    sandbox.close();
    sandbox.close();
    expect([fs.readdirSync(tmp), listFiles()]).toEqual([[], ["a.txt"]]);
  });

  test("a TMPDIR inside the project is not used", async () => {
    const fixture = createFixture();
    const { listFiles } = await openTestSandbox({ ...fixture, env: { ...fixture.env, TMPDIR: fixture.project } });
    expect(listFiles()).toEqual([]);
  });
});

describe("openSandbox", { tags: "posix" }, () => {
  const IGNORES_ITS_OPTIONS = '#!/bin/sh\nwhile [ "$1" != -- ]; do shift; done; shift; exec "$@"\n';

  test.each([
    ["linux", "bwrap", "#!/bin/sh\necho 'bwrap: no permission' >&2; exit 1\n", "bwrap: no permission"],
    ["linux", "bwrap", "#!/bin/sh\nexit 0\n", "did not run"],
    ["linux", "bwrap", IGNORES_ITS_OPTIONS, "wrote to a read-only file"],
    ["darwin", "sandbox-exec", IGNORES_ITS_OPTIONS, "wrote to a read-only file"],
  ])(
    "on %s, a %s that fails the probe is reported and leaves no files (%#)",
    async (platform, name, script, expectedReason) => {
      const { project, agentDirectory, env, writeFile, tmp } = createFixture();
      const PATH = path.dirname(writeFile(`../bin/${name}`, script));
      const probe = await openSandbox({ cwd: project, env: { ...env, PATH }, agentDirectory, platform });
      expect(probe).toEqual({ reason: expect.stringContaining(expectedReason), fixHint: expect.any(String) });
      expect(fs.readdirSync(tmp)).toEqual([]);
    },
  );

  test("a program that the project supplies is never run", async () => {
    const { root, project, env, writeFile } = createFixture({ ".git/HEAD": "", "app/index.js": "" });
    const untrusted = writeFile("bin/bwrap", `#!/bin/sh\n: > ${quote([path.join(root, "ran")])}\n`);
    const [linkedDirectory, linkedFile] = [path.join(root, "linked"), path.join(root, "home/bwrap")];
    fs.symlinkSync(path.dirname(untrusted), linkedDirectory);
    fs.symlinkSync(untrusted, linkedFile);
    const PATH = ["", ".", "../bin", path.dirname(untrusted), linkedDirectory, path.dirname(linkedFile)].join(":");
    const probe = await openSandbox({ cwd: path.join(project, "app"), env: { ...env, PATH }, platform: "linux" });
    expect(probe).toEqual({
      reason: expect.stringContaining("not on PATH"),
      fixHint: expect.stringContaining("Install"),
    });
    expect(fs.existsSync(path.join(root, "ran"))).toBe(false);
  });

  test("Windows has no sandbox", async () => {
    expect(await openSandbox({ cwd: ".", env: {}, platform: "win32" })).toHaveProperty(
      "fixHint",
      expect.stringContaining("WSL"),
    );
  });
});
