import { chmodSync, existsSync } from "node:fs";
import path from "node:path";
import { afterEach, describe, expect, test, vi } from "vitest";
import { createExecutableResolver, ExecutableResolver } from "../../src/fs/executables.ts";
import { runEditor } from "../../src/pi/review/editor-process.ts";
import { runGitText } from "../../src/snapshots/git.ts";
import { createTestDirectory } from "../support/cleanup.ts";

afterEach(() => vi.unstubAllEnvs());

describe("on Windows", () => {
  const project = "C:\\work\\app";
  const projectFiles = ["git.exe", "bash.exe", "tools\\git.exe", "\\tools\\git.exe"];

  function createWindowsResolver(env, installedFiles = []) {
    const normalizePath = (file) => path.win32.resolve(project, file).toLowerCase();
    const files = new Set([...projectFiles, ...installedFiles].map(normalizePath));
    const fileSystem = { getRealPath: (file) => file, isExecutable: (file) => files.has(normalizePath(file)) };
    return new ExecutableResolver({ env, excludedDirectories: [project], platform: "win32", fileSystem });
  }

  test.each(["", ".", "tools", ".\\tools", "\\tools", "C:tools", "c:/WORK/app", '"C:\\work\\app\\tools"'])(
    "the PATH entry %j is ignored",
    (entry) => {
      const resolver = createWindowsResolver({ Path: `${entry};"D:\\Git\\cmd"` }, ["D:\\Git\\cmd\\git.exe"]);
      expect(resolver.find("git")).toBe("D:\\Git\\cmd\\git.exe");
      expect(resolver.env).toEqual({ Path: "D:\\Git\\cmd", NoDefaultCurrentDirectoryInExePath: "1" });
    },
  );

  test("a program that exists only in the project is not found", () => {
    const resolver = createWindowsResolver({ PATH: "C:\\Windows" });
    expect(() => resolver.resolve("git")).toThrow("git is not on PATH outside the project");
    expect(() => resolver.resolveShell("bash.exe")).toThrow("bash.exe is not on PATH");
  });

  test.each([
    [{ PROGRAMFILES: "C:\\Programs" }, "C:\\Programs\\Git\\bin\\bash.exe"],
    [{ Path: ".;D:\\Git\\cmd" }, "D:\\Git\\bin\\bash.exe"],
    [{ Path: ".;D:\\msys" }, "D:\\msys\\bash.exe"],
  ])("the default shell for %j is %s", (env, expected) => {
    expect(createWindowsResolver(env, [expected, "D:\\Git\\cmd\\git.exe"]).resolveShell(undefined)).toBe(expected);
  });
});

describe("on POSIX", { tags: ["posix"] }, () => {
  function createProjectWithProgram(name) {
    const project = createTestDirectory();
    chmodSync(project.write(name, `#!/bin/sh\n: > '${project.resolve("started")}'\n`), 0o755);
    return project;
  }

  test.each(["", ".", "PROJECT"])("git is not started from the project through the PATH entry %j", async (entry) => {
    const project = createProjectWithProgram("git");
    vi.stubEnv("PATH", `${entry.replace("PROJECT", project.path)}:${process.env.PATH}`);
    expect(await runGitText(["--version"], { cwd: project.path })).toMatch(/^git version/);
  });

  test("the editor is not started through a relative PATH entry", async () => {
    const project = createProjectWithProgram("project-editor");
    vi.stubEnv("PATH", path.relative(process.cwd(), project.path));
    const tui = { stop: vi.fn(), start: vi.fn(), requestRender: vi.fn() };
    expect(await runEditor("project-editor", "plan.md", tui, new AbortController().signal)).toContain("was not found");
    expect(existsSync(project.resolve("started"))).toBe(false);
  });

  test("a project that contains the home directory keeps its absolute PATH entries", () => {
    const home = createProjectWithProgram("bin/git");
    vi.stubEnv("HOME", home.path);
    expect(createExecutableResolver(home.path, { PATH: home.resolve("bin") }).find("git")).toBe(
      home.resolve("bin/git"),
    );
  });
});
