import { readdirSync, rmSync, statSync, utimesSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { PlanDocument } from "../../src/core/document/document.ts";
import {
  findFilesChangedSinceSave,
  listSavedPlans,
  readSavedComments,
  savePlan,
} from "../../src/storage/saved-plans.ts";
import { createTestDirectory } from "../support/cleanup.ts";

vi.mock("node:fs/promises", async (importOriginal) => {
  const original = await importOriginal();
  return { ...original, writeFile: vi.fn(original.writeFile) };
});

const COMMENTS = [{ line: 3, passage: "1. Go", text: "Where?" }];

function savePlanText(project, text, { plansDir = "plans", comments = [], agent = createTestDirectory() } = {}) {
  return savePlan(new PlanDocument(text), comments, { plansDir, cwd: project.path, agentDir: agent.path });
}

function writeWithMtime(date, directory, name, text) {
  const file = directory.write(name, text);
  utimesSync(file, new Date(date), new Date(date));
  return file;
}

test.each([
  ["../../etc/pass.wd", "etc-pass-wd"],
  ["...", "plan"],
  ["登录 页面", "登录-页面"],
  ["𠮷".repeat(50), "𠮷".repeat(48)],
])("the title %s yields a file name inside plansDir", async (title, slug) => {
  const project = createTestDirectory();
  await savePlanText(project, `# ${title}\r\ntext`);
  const [file, ...otherPaths] = project.listFiles();
  expect([file.replace(/\d{4}-\d\d-\d\d/, "DATE"), otherPaths]).toEqual([`plans/DATE-${slug}.md`, []]);
  expect(project.read(file)).toBe(`# ${title}\r\ntext`);
});

test("another plan of the same title is never overwritten, and the same plan is not saved twice", async () => {
  const project = createTestDirectory();
  for (const body of ["one", "two"]) await savePlanText(project, `# Title\n${body}`);
  expect((await savePlanText(project, "# Title\ntwo")).text).toMatch(/^Already saved as plans\/.*-title-2\.md$/);
  expect(
    project
      .listFiles()
      .map((file) => project.read(file))
      .sort(),
  ).toEqual(["# Title\none", "# Title\ntwo"]);
});

test("the error names a directory that cannot be created", async () => {
  const project = createTestDirectory();
  project.write("taken", "a file");
  expect(await savePlanText(project, "text", { plansDir: "taken/plans" })).toMatchObject({
    tone: "error",
    text: expect.stringContaining("taken/plans"),
  });
});

test("a full disk leaves no partial plan file", async () => {
  const project = createTestDirectory();
  const write = vi.mocked(writeFile).getMockImplementation();
  onTestFinished(() => vi.mocked(writeFile).mockImplementation(write));
  vi.mocked(writeFile).mockImplementation(async (file, text, options) => {
    await write(file, text.slice(0, 4), options);
    if (text.length > 4) throw new Error("no space left on device");
  });

  expect(await savePlanText(project, "# A long plan")).toMatchObject({
    tone: "error",
    text: expect.stringContaining("no space"),
  });
  expect(readdirSync(project.resolve("plans"))).toEqual([]);
});

test("valid Markdown plans are listed newest first, and other files are skipped", async () => {
  const project = createTestDirectory();
  expect(await listSavedPlans("plans", project.path)).toEqual([]);
  const old = writeWithMtime("2020-01-01", project, "plans/z.md", "# Old");
  const nested = writeWithMtime("2021-01-01", project, "plans/team/a.MD", "\ufeff# Newer\r\n");
  for (const [name, text] of Object.entries({ "blank.md": " ", "a.txt": "# No", "dir.md/b": "" }))
    project.write(`plans/${name}`, text);

  const listed = await listSavedPlans("plans", project.path);

  expect(listed.map(({ document, ...plan }) => ({ ...plan, title: document.title }))).toEqual([
    { file: nested, title: "Newer", savedAt: Date.parse("2021-01-01") },
    { file: old, title: "Old", savedAt: Date.parse("2020-01-01") },
  ]);
  await expect(listSavedPlans("plans/a.txt", project.path)).rejects.toThrow(/plans\/a\.txt.*plansDir/);
});

test("unsent comments have mode 0600, load only for the same text, and are replaced on save", async () => {
  const [project, agent] = [createTestDirectory(), createTestDirectory()];
  await savePlanText(project, "# Plan\r\n\r\n1. Go", { comments: COMMENTS, agent });
  const file = project.resolve(project.listFiles()[0]);

  expect(agent.listFiles().map((name) => statSync(agent.resolve(name)).mode & 0o777)).toEqual([0o600]);
  expect(await readSavedComments(file, "# Plan\n\n1. Go", agent.path)).toEqual(COMMENTS);
  expect(await readSavedComments(file, "# Plan\n\n1. Stop", agent.path)).toEqual([]);
  await savePlanText(project, "# Plan\r\n\r\n1. Go", { agent });
  expect(await readSavedComments(file, "# Plan\n\n1. Go", agent.path)).toEqual([]);
});

test("a failure to save comments produces a warning", async () => {
  const [project, agent] = [createTestDirectory(), createTestDirectory()];
  agent.write("pi-plan", "in the way");

  expect(await savePlanText(project, "# Plan", { comments: COMMENTS, agent })).toMatchObject({
    tone: "warning",
    text: expect.stringMatching(/^Saved as .*without its 1 comment/),
  });
});

test("for a plan that pi-plan saved, changes are detected by content", async () => {
  const [project, agent] = [createTestDirectory(), createTestDirectory()];
  const paths = ["edited.js", "deleted.js", "made.js", "touched.js", "never.js"];
  for (const name of ["edited.js", "deleted.js", "touched.js"]) project.write(name, "before");
  await savePlanText(project, `1. Go\n   Files: ${paths.map((name) => `\`${name}\``).join(", ")}`, { agent });
  const [{ file }] = await listSavedPlans("plans", project.path);

  writeWithMtime("2020-01-01", project, "edited.js", "after");
  rmSync(project.resolve("deleted.js"));
  project.write("made.js", "after");
  writeWithMtime("2099-01-01", project, "touched.js", "before");

  expect(await findFilesChangedSinceSave(file, paths, project.path, agent.path)).toEqual(paths.slice(0, 3));
});

test("for an external plan, changes to files, directories and globs are detected by mtime", async () => {
  const project = createTestDirectory();
  const file = writeWithMtime("2090-01-01", project, "plan.md", "# Plan");
  for (const name of ["new.js", "app/[id]/deep/new.js"]) writeWithMtime("2091-01-01", project, name, "");
  for (const name of ["old.js", "lib/old.js"]) project.write(name, "");
  const changed = ["new.js", "app/[id]/", "app/**/*.js"];
  const otherPaths = ["old.js", "lib/", "lib/*.js", "absent.js"];

  expect(
    await findFilesChangedSinceSave(file, [...changed, ...otherPaths], project.path, createTestDirectory().path),
  ).toEqual(changed);
});
