import { mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";

/** Replaces the contents of `directory` with `files`, each atomically and in order, because Pi may be loading them. */
export function replaceFiles(directory: string, files: Map<string, string | Uint8Array>): void {
  mkdirSync(directory, { recursive: true });
  const temporaryFile = path.join(directory, `.${process.pid}`);
  for (const [name, text] of files) {
    writeFileSync(temporaryFile, text);
    renameSync(temporaryFile, path.join(directory, name));
  }
  // A dot file is the temporary file of a concurrent build.
  const stale = readdirSync(directory).filter((name) => !files.has(name) && !name.startsWith("."));
  for (const name of stale) rmSync(path.join(directory, name), { recursive: true, force: true });
}
