import { writeFileSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { gzipSync } from "node:zlib";
import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { readPlanFile, resolvePlanFilePath } from "../../src/storage/plan-file.ts";
import { createTestDirectory } from "../support/cleanup.ts";

test.each([
  "my plan.md",
  '"my plan.md"',
  "'my plan.md'",
  "“my plan.md”",
  '@"my plan.md"',
  "@my plan.md",
  "my\\ plan.md",
])("%s resolves to the file", (input) => {
  const project = createTestDirectory();
  const file = project.write("my plan.md", "text");
  expect(resolvePlanFilePath(input, project.path)).toBe(file);
});

test("~ expands to the home directory, and a literal leading @ is preserved", () => {
  const project = createTestDirectory();
  const file = project.write("@scope/plan.md", "text");
  expect(resolvePlanFilePath("~/no such plan.md", project.path)).toBe(path.join(homedir(), "no such plan.md"));
  expect(resolvePlanFilePath("@scope/plan.md", project.path)).toBe(file);
});

test.each([
  ["is blank", "\ufeff\r\n"],
  ["is binary, not text", "PK\x03\x04\0\0"],
  ["is over 1 MiB", "x".repeat(1024 * 1024 + 1)],
])("a file that %s is rejected with that reason", async (problem, content) => {
  expect(await readPlanFile(createTestDirectory().write("plan.md", content))).toMatchObject({ problem });
});

test("a missing file and a directory are rejected", async () => {
  const project = createTestDirectory();
  expect(await readPlanFile(project.resolve("none.md"))).toMatchObject({ problem: "does not exist" });
  expect(await readPlanFile(project.path)).toMatchObject({ problem: "is a directory" });
});

function readBytes(bytes) {
  const file = createTestDirectory().resolve("plan.md");
  writeFileSync(file, Buffer.from(bytes));
  return readPlanFile(file);
}

const TEXT = "# Café 計画\n\n1. Go\n";
const encodeUtf16 = (text) => Buffer.from(text, "utf16le");

test.each([
  ["UTF-8", TEXT],
  ["a byte order mark and CRLF", `\ufeff${TEXT.replaceAll("\n", "\r\n")}`],
  ["CR alone", TEXT.replaceAll("\n", "\r")],
  ["UTF-16 LE", encodeUtf16(`\ufeff${TEXT}`)],
  ["UTF-16 BE", encodeUtf16(`\ufeff${TEXT}`).swap16()],
  ["UTF-16 LE without a BOM", encodeUtf16(TEXT)],
  ["UTF-16 BE without a BOM", encodeUtf16(TEXT).swap16()],
])("%s decodes to the same text", async (_name, bytes) => {
  expect(await readBytes(bytes)).toEqual({ text: TEXT });
});

test.each([
  ["one accent", "# Plan\n\n1. Update the café menu\n"],
  ["its first accent after 800 KB", `${"A line.\n".repeat(100_000)}Café`],
  ["an image file signature", "BM25 ranking for the café\n\n1. Go\n"],
  ["the escape sequences of a 7-bit encoding", "# Plan\n\n1. Match ~{ab~} here\n"],
  ["colour codes", "# Plan\n\n1. Print \x1b[31mré\x1b[0m\n"],
  ["a bell", `# Plan\n\n1. Ring \x07 ${"and so on ".repeat(30)}`],
  ["the name of another encoding", '# Plan\n\nAdd `<meta charset="iso-8859-1">` to the café\n'],
])("UTF-8 with %s is decoded as UTF-8", async (_name, text) => {
  expect(await readBytes(text)).toEqual({ text });
});

test.each([
  ["Windows-1252", "# Plan\n\n1. Rename the “café” menu\n"],
  ["Windows-1252", "# Añadir sesión\n\n1. Crear la página de inicio\n"],
  ["Windows-1251", "# План работ\n\n1. Добавить страницу входа\n2. Проверить пароль\n"],
  ["CP932", "# 計画\n\n1. ログイン画面を追加する\n2. パスワードを確認する\n"],
])("%s is decoded and reported as a guessed encoding", async (encoding, text) => {
  expect(await readBytes(iconv.encode(text, encoding))).toEqual({ text, guessedEncoding: encoding });
});

test.each([
  ["a PNG", [0x89, 0x50, 0x4e, 0x47, 0x0d, 0x0a, 0x1a, 0x0a, 0, 0, 0, 0x0d]],
  ["an archive", gzipSync(TEXT)],
  ["zeros", [0, 0, 0, 0]],
])("%s is binary", async (_name, bytes) => {
  expect(await readBytes(bytes)).toMatchObject({ problem: "is binary, not text" });
});
