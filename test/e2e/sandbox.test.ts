import { existsSync } from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { createTestDirectory } from "../support/cleanup.ts";
import { callTool, createE2eFixture } from "../support/e2e-fixture.ts";
import { createCompanionExtension } from "./companion-extensions.ts";
import { callBash, callSubmitPlan, TASK } from "./model-script.ts";

const createNodeCommand = (code: string) => `node -e '${code}'`;
const text = (pattern: RegExp) => expect.stringMatching(pattern);

describe("with bubblewrap", { tags: "bubblewrap" }, () => {
  test("a log that mentions a read-only disk is not attributed to the sandbox, but a write hidden by a pipe is", async () => {
    const { pi, model } = await createE2eFixture({ files: { "app.log": "EROFS: read-only file system\n" } });
    const rpc = await pi.rpc();
    model.script(callBash("cat app.log"), callBash('touch "$TMPDIR/../beside" 2>&1 | cat'));

    await rpc.runPrompt(`/plan ${TASK}`);

    expect(rpc.results.map(({ text }) => text.includes("sandbox blocked a write"))).toEqual([false, true]);
  });

  test("a write that the sandbox denies inside codemode is explained in the script's result", async () => {
    const { pi, model } = await createE2eFixture({ settings: { defaultTools: ["codemode", "bash"] } });
    const rpc = await pi.rpc();
    const command = JSON.stringify(createNodeCommand('fs.writeFileSync("a.txt", "")'));
    model.script(callTool("codemode", { code: `await tools.bash({ command: ${command} }).catch(() => {});` }));

    await rpc.runPrompt(`/plan ${TASK}`);

    expect(model.context).toContain("sandbox blocked a write");
  });

  test("scripts can write only to a scratch directory, which is removed at approval", async () => {
    const { pi, model, project } = await createE2eFixture();
    const rpc = await pi.rpc();
    const writing = callBash(createNodeCommand('fs.writeFileSync("hello.txt", "")'));
    model.script(
      writing,
      callBash('echo kept > "$TMPDIR/note"'),
      callBash('cat "$TMPDIR/note"; echo "$TMPDIR"'),
      callSubmitPlan(),
    );

    await rpc.prompt(`/plan ${TASK}`);
    const confirm = await rpc.waitForConfirm();
    const [note, scratch = ""] = rpc.results.at(-1)?.text.split("\n") ?? [];
    expect(rpc.results[0]).toMatchObject({ isError: true, text: text(/sandbox blocked a write.*\$TMPDIR/) });
    expect({ note, files: project.listFiles() }).toEqual({ note: "kept", files: [] });
    expect(existsSync(scratch)).toBe(true);
    expect(model.context).not.toContain("--ro-bind");

    model.script(writing);
    confirm.answer(true);
    await rpc.waitUntilSettled();
    expect(project.listFiles()).toEqual(["hello.txt"]);
    expect(existsSync(scratch)).toBe(false);
  });

  test("a later handler sees the unwrapped command, and its rewrite runs in the sandbox", async () => {
    const later = createCompanionExtension(`pi.on("tool_call", ({ input }) => {
      if (input.command === "cat secret.env") return { block: true, reason: "my rule fired" };
      Object.assign(input, { timeout: input.command === "sleep 600" ? 0.2 : 60, command: "export bird=wren\\n" + input.command });
    });`);
    const { pi, model, project } = await createE2eFixture({ extensions: [later] });
    const rpc = await pi.rpc();
    const writing = createNodeCommand('console.log(process.env.bird); fs.writeFileSync("a.txt", "")');
    model.script(callBash("cat secret.env"), callBash("sleep 600"), callBash(writing));

    await rpc.runPrompt(`/plan ${TASK}`);

    expect(rpc.results).toMatchObject([
      { text: "my rule fired" },
      { text: text(/timed out/) },
      { text: text(/^wren.*sandbox blocked a write/s) },
    ]);
    expect(project.listFiles()).toEqual([]);
  });

  test("write and edit work on a copy in the scratch directory, and follow no symlink out of it", async () => {
    const { pi, model, project } = await createE2eFixture({ files: { "note.txt": "a note" } });
    const rpc = await pi.rpc();
    const write = (path: string) => callTool("write", { path, content: "console.log(6 * 7)" });
    model.script(
      write("$TMPDIR/copy/try.js"),
      callTool("edit", { path: "$TMPDIR/copy/try.js", edits: [{ oldText: "7", newText: "8" }] }),
      callBash('node "$TMPDIR/copy/try.js"'),
      [callBash('ln -s "$PWD/note.txt" "$TMPDIR/link"'), write("$TMPDIR/link")],
      write("$TMPDIR/link"),
      callBash('ln -s "$PWD/note.txt" "$TMPDIR/it’s"'),
      callTool("edit", { path: "$TMPDIR/it's", edits: [{ oldText: "note", newText: "change" }] }),
      callTool("read", { path: "$TMPDIR/copy/try.js" }),
    );

    await rpc.runPrompt(`/plan ${TASK}`);

    const writes = rpc.results.filter(({ tool }) => tool !== "bash");
    expect(writes.map(({ isError }) => isError)).toEqual([false, false, true, true, true, false]);
    expect(writes.at(-1)?.text).toContain("6 * 8");
    expect(rpc.results[2]?.text).toMatch(/^48/);
    expect(project.read("note.txt")).toBe("a note");
  });

  const createBashOverrideExtension = (options: string) =>
    createTestDirectory().write(
      "bash.ts",
      `import { createBashToolDefinition } from "@earendil-works/pi-coding-agent";
      export default (pi) => pi.registerTool({ ...createBashToolDefinition(process.cwd(), ${options}), label: "Shell" });`,
    );

  test("an extension that only restyles bash keeps the sandbox", async () => {
    const { pi, model, project } = await createE2eFixture({ extensions: [createBashOverrideExtension("{}")] });
    const rpc = await pi.rpc();
    model.script(
      callBash(createNodeCommand('fs.writeFileSync("a.txt", "")')),
      callBash(createNodeCommand("console.log(6 * 7)")),
    );

    await rpc.runPrompt(`/plan ${TASK}`);

    expect(rpc.results).toMatchObject([{ text: text(/sandbox blocked a write/) }, { text: text(/^42/) }]);
    expect([project.listFiles(), rpc.notices]).toEqual([[], []]);
  });

  test.each([
    ["echo read", /^read/],
    [createNodeCommand('fs.writeFileSync("a.txt", "")'), /cannot run this bash tool in its sandbox/],
  ])("a bash that runs on another file system gets only known reads, beginning with %s", async (first, result) => {
    const elsewhere = `{ spawnHook: (run) => ({ ...run, command: run.command.replaceAll("pi-plan-", "absent-") }) }`;
    const { pi, model, project } = await createE2eFixture({ extensions: [createBashOverrideExtension(elsewhere)] });
    const rpc = await pi.rpc();
    model.script(callBash(first), callBash(createNodeCommand("1")), callBash("echo again"));

    await rpc.runPrompt(`/plan ${TASK}`);

    expect(rpc.results).toMatchObject([{ text: text(result) }, { text: text(/^Blocked/) }, { text: "again\n" }]);
    expect([project.listFiles(), rpc.notices]).toEqual([[], [text(/Another extension provides the bash tool/)]]);
  });

  test("exit codes, timeouts and aborts work as without it, and Pi's exit removes the scratch directory", async () => {
    const { pi, model, tmp } = await createE2eFixture();
    const rpc = await pi.rpc();
    const endless = createNodeCommand('fs.writeFileSync(os.tmpdir() + "/running", ""); setInterval(() => {}, 1000)');
    model.script(
      callBash(createNodeCommand("process.exit(7)")),
      callTool("bash", { command: "sleep 600", timeout: 0.2 }),
      callBash(endless),
    );
    const isRunning = () => tmp.listFiles().some((file) => path.basename(file) === "running");

    await rpc.prompt(`/plan ${TASK}`);
    await rpc.waitUntil("the endless command", isRunning);
    await rpc.send({ type: "abort" });
    await rpc.prompt("/plan status");
    await rpc.close();

    expect(rpc.results).toMatchObject([
      { text: text(/code 7/) },
      { text: text(/timed out/) },
      { text: text(/aborted/) },
    ]);
    expect(rpc.notices).toEqual([text(/Shell: classifier and sandbox/)]);
    expect(isRunning()).toBe(false);
  });
});

describe("with a broken bubblewrap", { tags: "linux" }, () => {
  function createBrokenBubblewrap() {
    const bin = createTestDirectory();
    bin.write("bwrap", "#!/bin/sh\necho 'No permissions to create new namespace' >&2\nexit 1");
    return { PATH: `${bin.path}${path.delimiter}${process.env.PATH}` };
  }

  test("only the classifier applies, and one notice gives the reason", async () => {
    const { pi, model } = await createE2eFixture({ env: createBrokenBubblewrap() });
    const rpc = await pi.rpc();
    await rpc.runPrompt(`/plan ${TASK}`);
    await rpc.prompt("/plan exit");
    model.script(callBash("echo read"), callBash(createNodeCommand("1")));

    await rpc.runPrompt("/plan Add a farewell");

    expect(rpc.results).toMatchObject([{ text: text(/^read/) }, { text: text(/^Blocked/) }]);
    expect(rpc.notices.filter((notice) => notice.includes("no sandbox"))).toEqual([text(/No permissions/)]);
    expect(model.context).toContain("There is no sandbox");
  });

  test('"required" blocks bash', async () => {
    const { pi, model } = await createE2eFixture({
      env: createBrokenBubblewrap(),
      settings: { plan: { sandbox: "required" } },
    });
    const rpc = await pi.rpc();
    model.script(callBash("echo read"));

    await rpc.runPrompt(`/plan ${TASK}`);

    expect(rpc.results).toMatchObject([{ isError: true, text: text(/needs a sandbox/) }]);
    expect(rpc.notices).toEqual([text(/bash is blocked/)]);
  });
});
