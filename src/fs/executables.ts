// Resolves the programs that pi-plan starts. Passing a bare name to `spawn` could start a file of the project: Windows
// searches the working directory first, and so does an empty or relative PATH entry on any platform.
import { accessSync, constants, existsSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { getRelativePathInside } from "./paths.ts";
import { findProjectRoot } from "./project-root.ts";

export interface ResolverOptions {
  readonly env: NodeJS.ProcessEnv;
  /** Real paths of directories from which no program is resolved, whether directly or through a link. */
  readonly excludedDirectories: readonly string[];
  readonly platform?: NodeJS.Platform;
  readonly fileSystem?: FileSystem;
}

interface FileSystem {
  /** Returns `file` unchanged if it does not exist. */
  getRealPath(file: string): string;
  isExecutable(file: string): boolean;
}

/** Excludes `\bin`, which depends on the current drive, and `C:bin`, which depends on its working directory. */
const WINDOWS_ABSOLUTE_PATH = /^(?:[a-z]:[\\/]|[\\/]{2})/i;

const NODE_FILE_SYSTEM: FileSystem = {
  getRealPath(file) {
    try {
      return realpathSync.native(file);
    } catch {
      return file;
    }
  },
  isExecutable(file) {
    try {
      if (!statSync(file, { throwIfNoEntry: false })?.isFile()) return false;
      accessSync(file, constants.X_OK);
      return true;
    } catch {
      return false;
    }
  },
};

export class ExecutableResolver {
  /** The environment for a child that itself starts programs by name, such as git or a shell. */
  readonly env: NodeJS.ProcessEnv;
  readonly #isWindows: boolean;
  readonly #path: typeof path.posix;
  readonly #fileSystem: FileSystem;
  readonly #excludedDirectories: readonly string[];
  readonly #searchDirectories: readonly string[];

  constructor({
    env,
    excludedDirectories,
    platform = process.platform,
    fileSystem = NODE_FILE_SYSTEM,
  }: ResolverOptions) {
    this.#isWindows = platform === "win32";
    this.#path = this.#isWindows ? path.win32 : path.posix;
    this.#fileSystem = fileSystem;
    this.#excludedDirectories = excludedDirectories.map(fileSystem.getRealPath);
    const pathKey = (this.#isWindows && Object.keys(env).find((key) => key.toUpperCase() === "PATH")) || "PATH";
    this.#searchDirectories = (env[pathKey] ?? (this.#isWindows ? "" : "/usr/bin:/bin"))
      .split(this.#path.delimiter)
      .map((entry) => (this.#isWindows ? entry.replaceAll('"', "") : entry))
      .filter((entry) => this.#isAllowed(entry));
    this.env = {
      ...env,
      // A POSIX shell treats an empty PATH as the working directory.
      [pathKey]: this.#searchDirectories.join(this.#path.delimiter) || "/dev/null",
      ...(this.#isWindows && { NoDefaultCurrentDirectoryInExePath: "1" }),
    };
  }

  /** Returns the absolute path of the program `name`. Links are kept, since a multi-call binary dispatches on its name. */
  find(name: string): string | undefined {
    // `spawn` cannot start a batch file without a shell.
    const fileName = this.#isWindows && !/\.exe$/i.test(name) ? `${name}.exe` : name;
    return this.#findFirst(this.#searchDirectories.map((directory) => this.#path.join(directory, fileName)));
  }

  /** Like `find`, but throws if there is no such program. */
  resolve(name: string): string {
    return this.find(name) ?? throwNotFound(name);
  }

  /** Returns Pi's default shell. Pi's own lookup starts `where` or `which` by a bare name in the working directory. */
  findShell(): string | undefined {
    if (!this.#isWindows) return this.#findFirst(["/bin/bash"]) ?? this.find("bash") ?? this.find("sh");
    const programFiles = Object.entries(this.env).filter(([key]) => /^ProgramFiles(?:\(x86\))?$/i.test(key));
    const gitPath = this.find("git");
    const gitInstallations = [
      ...programFiles.map(([, directory]) => `${directory}\\Git`),
      // git.exe is in cmd, bin or mingw64\bin, or is one of Scoop's shims.
      ...(gitPath
        ? ["..", "..\\..", "..\\apps\\git\\current"].map((relativePath) => `${gitPath}\\..\\${relativePath}`)
        : []),
    ];
    const gitBash = this.#findFirst(gitInstallations.map((root) => this.#path.join(root, "bin", "bash.exe")));
    return gitBash ?? this.find("bash");
  }

  /** Returns the shell for Pi's `shellPath` setting. A path is used as given; a bare name is resolved. */
  resolveShell(shellPath: string | undefined): string {
    if (!shellPath) return this.findShell() ?? throwNotFound("bash");
    return this.#path.basename(shellPath) === shellPath ? this.resolve(shellPath) : shellPath;
  }

  #findFirst(files: readonly string[]): string | undefined {
    return files.find((file) => this.#fileSystem.isExecutable(file) && this.#isAllowed(file));
  }

  #isAllowed(file: string): boolean {
    if (!(this.#isWindows ? WINDOWS_ABSOLUTE_PATH.test(file) : file.startsWith("/"))) return false;
    const realPath = this.#fileSystem.getRealPath(file);
    return this.#excludedDirectories.every(
      (directory) => getRelativePathInside(directory, realPath, this.#path) === undefined,
    );
  }
}

/**
 * Returns a resolver that excludes the projects around `cwd` and around Pi's working directory. A project that contains
 * the home directory is not excluded, since the user's own programs are installed inside it.
 */
export function createExecutableResolver(cwd: string, env: NodeJS.ProcessEnv = process.env): ExecutableResolver {
  const home = NODE_FILE_SYSTEM.getRealPath(homedir());
  const excludedDirectories = [...new Set([cwd, path.resolve()])]
    .filter((directory) => existsSync(directory))
    .map(findProjectRoot)
    .filter((root) => getRelativePathInside(root, home) === undefined);
  return new ExecutableResolver({ env, excludedDirectories });
}

function throwNotFound(name: string): never {
  throw new Error(`${name} is not on PATH outside the project`);
}
