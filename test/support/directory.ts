import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";

/** A directory whose methods take paths relative to it. */
export class Directory {
  readonly path: string;

  constructor(directory: string) {
    mkdirSync(directory, { recursive: true });
    this.path = realpathSync(directory);
  }

  static createTemporary(): Directory {
    return new Directory(mkdtempSync(path.join(tmpdir(), "pi-plan-")));
  }

  resolve(name: string): string {
    return path.join(this.path, name);
  }

  createSubdirectory(name: string): Directory {
    return new Directory(this.resolve(name));
  }

  has(name: string): boolean {
    return existsSync(this.resolve(name));
  }

  read(name: string): string {
    return readFileSync(this.resolve(name), "utf8");
  }

  /** Returns the file's full path. A file that starts with `#!` is made executable. */
  write(name: string, text: string): string {
    const file = this.resolve(name);
    mkdirSync(path.dirname(file), { recursive: true });
    writeFileSync(file, text, { mode: text.startsWith("#!") ? 0o755 : 0o644 });
    return file;
  }

  /** Returns the sorted relative paths of all files, recursively. */
  listFiles(): string[] {
    return readdirSync(this.path, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => path.relative(this.path, path.join(entry.parentPath, entry.name)))
      .sort();
  }

  remove(): void {
    rmSync(this.path, { recursive: true, force: true, maxRetries: 3 });
  }
}
