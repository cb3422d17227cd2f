// A test lists its system requirements as tags. If one is unmet, the test is skipped with `skipReason`.
import { spawnSync } from "node:child_process";

const isLinux = process.platform === "linux";
/** In CI, a missing program that `.ci/run` always installs fails the test instead of skipping it. */
const isCi = process.env.CI === "true";

const canRun = (program: string, ...args: string[]): boolean => spawnSync(program, args).status === 0;

interface Requirement {
  isMet(): boolean;
  readonly skipReason: string;
}

export const REQUIREMENTS: Record<string, Requirement> = {
  posix: {
    isMet: () => process.platform !== "win32",
    skipReason: "Windows lacks the permissions, signals or #! scripts that this tests",
  },
  linux: { isMet: () => isLinux, skipReason: "this needs Linux's file names, /proc or GNU tools" },
  bubblewrap: {
    isMet: () => isLinux && (isCi || canRun("bwrap", "--unshare-all", "--ro-bind", "/", "/", "true")),
    skipReason: "bubblewrap is missing or cannot create namespaces",
  },
  "ordinary-user": {
    isMet: () => Boolean(process.getuid?.()),
    skipReason: "root can read everything, and Windows has no modes",
  },
  root: { isMet: () => process.getuid?.() === 0, skipReason: "only root can change a file's owner" },
  java: { isMet: () => isCi || canRun("which", "java"), skipReason: "Java is not installed" },
  sqlite3: { isMet: () => isCi || canRun("which", "sqlite3"), skipReason: "sqlite3 is not installed" },
  cargo: { isMet: () => isCi || canRun("which", "cargo"), skipReason: "cargo is not installed" },
  go: { isMet: () => isCi || canRun("which", "go"), skipReason: "go is not installed" },
  make: { isMet: () => isCi || canRun("which", "make"), skipReason: "make is not installed" },
  pwsh: { isMet: () => canRun("which", "pwsh"), skipReason: "PowerShell is not installed" },
  pytest: { isMet: () => isCi || canRun("which", "pytest"), skipReason: "pytest is not installed" },
  python: { isMet: () => isCi || canRun("which", "python3"), skipReason: "python3 is not installed" },
  ssh: { isMet: () => isCi || canRun("which", "ssh"), skipReason: "ssh is not installed" },
};
