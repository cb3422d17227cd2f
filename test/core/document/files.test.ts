import fs from "node:fs";
import { expect, test } from "vitest";
import { PlanDocument } from "../../../src/core/document/document.ts";
import { findFilesInComment } from "../../../src/core/document/files.ts";

const getPaths = (plan) => new PlanDocument(plan).files.map(({ path }) => path);
const readFixture = (name) => fs.readFileSync(new URL(`../../fixtures/plans/${name}.md`, import.meta.url), "utf8");

test.each(
  Object.entries({
    "rate-limit": ["src/app.ts", "src/config.ts", "src/middleware/rate-limit.ts", "test/middleware/*.test.ts"],
    phases: [
      "db/migrations/*_sessions.sql",
      "prisma/schema.prisma",
      "src/session/store.ts",
      "src/session/cookie.ts",
      "docker-compose.yml",
      "src/redis/",
      ".env.example",
    ],
    "numbered-sections": ["app/globals.css", "app/(settings)/[user]/page.tsx"],
    spanish: ["src/informes/tabla.py", "src/informes/csv.py", "urls.py", "tests/test_csv.py"],
    chinese: ["internal/cache/lru.go", "cmd/server/main.go", "go.mod"],
    finnish: ["lib/auth.rb", "spec/auth_spec.rb"],
    checklist: ["Cargo.toml", "main.rs", "crates/cli", "docs/guide.md", "Makefile"],
  }),
)("the paths in %s.md are extracted", (name, paths) => {
  expect(getPaths(readFixture(name))).toEqual(paths);
});

test.each([
  "`./src/a.ts`",
  "`src/a.ts:12:3`",
  "`src/a.ts:10-20,30`",
  "`src/a.ts:login`",
  "`src/a.ts:login()`",
  "`src/a.ts#L10-L20`",
  "`src/a.ts(12,3)`",
  "`src/a.ts (new)`",
  "`src\\a.ts`",
  "``src/a.ts``",
  "`@src/a.ts`",
  "Edit src/a.ts.",
  "Edit **src/a.ts**: now",
  "Edit **src/a.ts:** now",
  "Edit _src/a.ts_, then *src/a.ts*!",
  '(see "src/a.ts:12")',
  "«src/a.ts»",
  "### src/a.ts",
  "`git rm -f src/a.ts`",
  '```ts title="src/a.ts"\nx.y\n```',
  "```ts\n// src/a.ts\nconst b = c.d;\n```",
  "```diff\n--- a/src/a.ts\n+++ b/src/a.ts\n```",
])("%j references src/a.ts", (plan) => {
  expect(getPaths(plan)).toEqual(["src/a.ts"]);
});

test.each([
  "src/**/*.ts",
  "**/*.test.ts",
  "*.md",
  "src/**",
  "docs/",
  "src/utils",
  ".github/workflows/ci.yml",
  ".gitignore",
  "Dockerfile",
  "pkg/__init__.py",
  "__init__.py",
  "request.ts",
  "app/[id]/page.tsx",
  "routes/$id.tsx",
  "src/données.ts",
  "shaders/sky.wgsl",
  "../shared/a.ts",
  "/home/ana/app/a.ts",
  "C:/code/a.ts",
  "~/.zshrc",
])("%s is a path, in backticks or not", (path) => {
  expect([getPaths(`Edit \`${path}\` now`), getPaths(`Edit ${path}, now`)]).toEqual([[path], [path]]);
});

test.each([
  ["`docs/release notes.md`", ["docs/release notes.md"]],
  ["`文档/说明.md`", ["文档/说明.md"]],
  ["`src/.../a.ts`", ["src/**/a.ts"]],
  ["Run `npx eslint src/ 'lib/**/*.ts'` and `pytest tests/unit tests/test_a.py::one`", ["tests/test_a.py"]],
  ["`mkdir -p src/new/`, then `git mv lib/old/ lib/new/`", ["src/new/", "lib/old/", "lib/new/"]],
  ["Do not touch `a.ts`, `b.ts` or `lib/`; edit `c.ts` with no changes to `d.ts`", ["c.ts"]],
  ["Do not change the exports of `a.ts`", ["a.ts"]],
  ["the `fixtures` folder", ["fixtures/"]],
  ["a.ts,b.ts and my\\_file.py", ["a.ts", "b.ts", "my_file.py"]],
  ["Run `.venv/bin/pytest`, then edit the justfile", ["justfile"]],
  ["Edit [src/a.ts](../../src/a.ts#L3) and [the guide](../docs/b.md)", ["src/a.ts", "docs/b.md"]],
])("%j references %j", (plan, paths) => {
  expect(getPaths(plan)).toEqual(paths);
});

test.each([
  "foo.bar()",
  "response.json()",
  "user.name",
  "console.log",
  "process.env",
  "Node.js",
  "v1.2.3",
  "2.x",
  "e.g.",
  "and/or",
  "TCP/IP",
  "1/2",
  "12/25/2025",
  "N/A",
  "https://example.com/a/b.html",
  "github.com/acme/app.js",
  "ana@example.sh",
  "/api/users/:id",
  "/api/v1/spec.json",
  "/users/",
  "/plan",
  "GET /files/report.pdf",
  "application/json",
  "image/*",
  "origin/main",
  "@scope/package",
  "node:fs/promises",
  ".then",
  ".ts",
  "./...",
  "../",
  "s/old/new/",
  "$HOME/bin/",
])("%s is not a path, in backticks or not", (text) => {
  expect(getPaths(`Use \`${text}\` and ${text} now`)).toEqual([]);
});

test.each(["a/", "a.", "`", "*", "{a,b}", "(", ":", "a.ts ", `${".:".repeat(99)}a `, `\`${"A b/".repeat(49)}\` `])(
  "1 MiB of %j does not hide the path after it",
  (unit) => {
    expect(getPaths(`x ${unit.repeat(2 ** 20 / unit.length)}\n\nEdit last.ts`).at(-1)).toBe("last.ts");
  },
);

/** Prefixes new files with `+` and optional (`mentioned`) files with `?`. */
const formatFiles = (files) =>
  files.map(({ path, isNew, mentioned }) => `${isNew ? "+" : ""}${mentioned ? "?" : ""}${path}`).join(" ");

test.each([
  ["1. Do as `x.ts` does.\n   Files: `a.ts` (new), `bin/run`, `my notes.txt`", "+a.ts bin/run my notes.txt"],
  ["1. Add\n   Files: a.ts (new), b.ts and BUILD", "+a.ts b.ts BUILD"],
  ["1. Add `x.ts`\n   Files: `a.ts`,\n   `b.ts`\n   See `y.ts`", "a.ts b.ts"],
  ["1. Add `x.ts`\n   - Files: `src/{a,b}.ts` (new)", "+src/a.ts +src/b.ts"],
  ["1. Add `x.ts`. Files: `a.ts:12`", "a.ts"],
  ["1. Add\n   Files: `notes/issue#12.md`, `logs/12:30.log`, `bin/run#L3`", "notes/issue#12.md logs/12:30.log bin/run"],
  ["1. Add\n   Files: `README.md#usage`, `a.ts#Config.json`, `Makefile:build`", "README.md a.ts Makefile"],
  ["1. Add\n   Files: `a.ts` (beside `x.ts`), `b.ts` — the `run`, `stop` functions", "a.ts b.ts"],
  ["1. Add\n   Files: `a.ts` (new)\n2. Wire\n   Files: `a.ts`\n3. Read `x.ts`\n   Files: none", "+a.ts"],
  ["1. Add\n   Files: `a.ts`\n2. Wire `x.ts`\n   Files:\n   - `b.ts` (new)\n   - `c.ts`", "a.ts +b.ts c.ts"],
  ["1. Add `x.ts`\n   **Files:** `a.ts`\n2. Wire\n   **File:** `b.ts`", "a.ts b.ts"],
  [
    "1. Add\n   Files: `a.ts`\n2. Wire\n   Files:\n   - `b.ts`\n     - like `x.ts`\n   - `bin/run`",
    "a.ts b.ts bin/run",
  ],
  ["1. Add\n   **Files:** `a.ts`\n2. Edit `b.ts`", "a.ts b.ts"],
  ["1. Edit `a.ts`\n```\nFiles: `x.ts`\n```", "a.ts"],
])("the Files lines of %j declare %s", (plan, files) => {
  expect(formatFiles(new PlanDocument(plan).files)).toBe(files);
});

test.each([
  [
    "## Context\n- `x.ts`: slow\n## Steps\n1. Create `a.ts`\n2. Link it from `b.md` and `c.md`",
    "?x.ts +a.ts b.md c.md",
  ],
  ["1. Write `a.ts` the way `x.ts` does", "a.ts ?x.ts"],
  ["1. Read `x.ts`, then update `a.ts`", "?x.ts a.ts"],
  ["1. Create `a.ts` from `x.ts`", "+a.ts ?x.ts"],
  ["1. Replace the direct reads in `a.ts`\n2. Import `parse` from `x.ts`", "a.ts ?x.ts"],
  ["- [x] Add `x.ts`\n  - Update `y.ts`\n- [ ] Add `a.ts`", "?x.ts ?y.ts a.ts"],
  ["1. [x] Add\n   Files: `x.ts`, `a.ts`\n2. Wire\n   Files: `a.ts`", "?x.ts a.ts"],
  ["## Changes\n### 1. Types — `a.ts`\n### 2. Support a `config.yaml` per user", "a.ts ?config.yaml"],
  ["# T\n## Call graph\n- `x.ts`: calls it\n## Server\nUpdate `a.ts`\n\n@docs/y.md", "?x.ts a.ts ?docs/y.md"],
  ["## Files\n- `a.ts` — the parser\n- `x.ts` — for reference", "a.ts ?x.ts"],
  ["# T\n## Context\n`x.ts` is old.\n## Steps\n1. Edit `a.ts`\n## Out of scope\n- `x.ts`\n- The API of `a.ts`", "a.ts"],
  ["## Changes\n- `a.ts` → `b.ts`", "a.ts b.ts"],
  ["1. Run `node x.js`", "?x.js"],
  ["1. Add a test to `x.ts` or `y.ts`\n2. Update `z.md` if needed", "?x.ts ?y.ts ?z.md"],
  ["1. Add it\n   - `a.ts`: the parser\n   - `x.ts` has an example\n   - Update `b.ts`", "a.ts ?x.ts b.ts"],
  [
    "## Files\n| File | Change |\n|---|---|\n| `a.ts` | New |\n| `b.ts` | Wire it |\n| `x.ts` | No change |",
    "+a.ts b.ts",
  ],
  ["`x.ts` is the caller.\n\n1. Edit `a.ts`. `x.ts` needs no change.", "a.ts"],
  ["1. Edit `a.ts` and leave `x.ts` alone\n## Out of scope\n- Update `y.ts`", "a.ts"],
  ["## Context\nAll of `src/` is old.\n## Steps\n1. Update `docs/`", "?docs/"],
  ["---\nfiles_modified:\n  - a.ts\n---\nSee `x.ts`", "a.ts ?x.ts"],
])("the inferred files of %j are %s", (plan, files) => {
  expect(formatFiles(new PlanDocument(plan).files)).toBe(files);
});

test.each([
  ["Also update CHANGELOG.md, but don't touch package.json", "CHANGELOG.md"],
  ["please create docs/a.md like docs/x.md", "+docs/a.md ?docs/x.md"],
  ["Looks good", ""],
])("the comment %j references %j", (comment, files) => {
  expect(formatFiles(findFilesInComment(comment))).toBe(files);
});
