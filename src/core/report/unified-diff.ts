import type { FileDiff, Hunk } from "../state/changes.ts";

/** Returns unescaped text. Pass it through `escapeInvisibleCharacters` before writing it to a terminal. */
export function formatUnifiedDiff(files: readonly FileDiff[]): string {
  return files.flatMap(formatFileLines).join("\n");
}

function formatFileLines({ path, from = path, kind, note, hunks }: FileDiff): string[] {
  return [
    `--- ${kind === "added" ? "/dev/null" : formatHeaderPath("a", from)}`,
    `+++ ${kind === "deleted" ? "/dev/null" : formatHeaderPath("b", path)}`,
    ...hunks.flatMap((hunk) => [formatHunkHeader(hunk), ...hunk.lines]),
    ...(note ? [`# ${note.replaceAll("\n", " ")}`] : []),
  ];
}

/** Quotes a path with control characters, quotes or backslashes, so that it cannot inject a diff line. */
function formatHeaderPath(side: string, path: string): string {
  const name = path.startsWith("/") ? path : `${side}/${path}`;
  return /[\p{Cc}"\\]/u.test(name) ? JSON.stringify(name) : name;
}

function formatHunkHeader({ oldStart, newStart, lines }: Hunk): string {
  const countLines = (sign: string) => lines.filter((line) => line[0] === " " || line[0] === sign).length;
  return `@@ -${oldStart},${countLines("-")} +${newStart},${countLines("+")} @@`;
}
