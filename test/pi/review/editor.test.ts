// @module-tag posix
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { afterEach, expect, test, vi } from "vitest";
import { editPlanText } from "../../../src/pi/review/editor.ts";
import { formatEditorCommand } from "../../../src/pi/review/editor-process.ts";
import { createTestDirectory } from "../../support/cleanup.ts";

afterEach(() => vi.unstubAllEnvs());

/** Creates a fake editor that records its file argument and then runs `script`. */
function createFakeEditor(script, signal = new AbortController().signal) {
  const directory = createTestDirectory();
  vi.stubEnv("TMPDIR", directory.path);
  const externalEditor = directory.write(
    "my editor",
    `#!/bin/sh\nprintf %s "$1" > '${directory.resolve("argument")}'\n${script}\n`,
  );
  const tui = { stop: vi.fn(), start: vi.fn(), requestRender: vi.fn() };
  return {
    options: { externalEditor, tui, ui: { notify: vi.fn() }, signal },
    getFile: () => directory.read("argument"),
  };
}

test("externalEditor overrides $VISUAL, and the temporary file is removed after the edit is read", async () => {
  vi.stubEnv("VISUAL", "false");
  const { options, getFile } = createFakeEditor('echo edited > "$1"');

  expect(await editPlanText("original", options)).toEqual({ text: "edited\n" });
  expect(existsSync(getFile())).toBe(false);
  expect(options.tui.start).toHaveBeenCalledOnce();
});

test("an edit saved after the editor exited immediately is read by the next call", async () => {
  const { options, getFile } = createFakeEditor("");

  expect(await editPlanText("original", options)).toMatchObject({
    note: { text: expect.stringContaining("exited immediately") },
  });
  const firstFile = getFile();
  await editPlanText("original", options);
  expect(getFile()).toBe(firstFile);
  writeFileSync(firstFile, "edited later");

  expect(await editPlanText("original", options)).toEqual({ text: "edited later" });
});

test("if the editor fails after saving, the file is retained and its path is reported", async () => {
  const { options, getFile } = createFakeEditor('echo edited > "$1"; exit 3');

  const { note } = await editPlanText("original", options);

  expect(note.text).toContain(`exit status 3. Your edit is in ${getFile()}.`);
  expect(readFileSync(getFile(), "utf8")).toBe("edited\n");
});

test("if the review closes during an edit, the file is retained and its path is reported", async () => {
  const controller = new AbortController();
  const { options, getFile } = createFakeEditor('echo edited > "$1"; exec sleep 60', controller.signal);

  const pendingEdit = editPlanText("original", options);
  await vi.waitFor(() => expect(readFileSync(getFile(), "utf8")).toBe("edited\n"), { timeout: 20_000 });
  controller.abort();

  expect(await pendingEdit).toHaveProperty("note");
  expect(options.ui.notify).toHaveBeenCalledWith(expect.stringContaining(getFile()), "warning");
});

test.each([
  ["code", "linux", "exec code --wait 'a b.md'"],
  ["subl -w", "darwin", "exec subl -w 'a b.md'"],
  ["C:\\bin\\code.cmd -n", "win32", 'C:\\bin\\code.cmd -n --wait "a b.md"'],
  ["TERM=xterm emacs -nw", "linux", "TERM=xterm emacs -nw 'a b.md'"],
])("the command for %s on %s blocks until the editor closes", (editor, platform, expected) => {
  expect(formatEditorCommand(editor, "a b.md", platform)).toBe(expected);
});
