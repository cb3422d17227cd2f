import type { SandboxDenialKind } from "../core/gate/decision.ts";
import type { SandboxDirectories, SandboxFiles } from "./directories.ts";

export interface SandboxPolicy {
  readonly directories: SandboxDirectories;
  /** Allows access to the network, Unix sockets and other processes. Files are read-only in both cases. */
  readonly network: boolean;
  readonly workspace?: WorkspaceMount;
}

/** A writable substitute for the project directory, in which a trial runs. */
export interface WorkspaceMount {
  readonly project: string;
  /** A copy of the project or, with `overlay`, the overlay's upper directory. */
  readonly directory: string;
  readonly overlay?: {
    /** The empty overlayfs work directory, a sibling of `directory`. */
    readonly workDirectory: string;
    /** The home directory, which also gets an overlay so that compilers can read and lock their caches. */
    readonly home?: { readonly path: string; readonly upper: string; readonly work: string };
  };
}

export interface SandboxBackend {
  readonly name: string;
  readonly program: string;
  /** Instructions for the user if `program` is not installed (`missing`) or fails the probe (`broken`). */
  readonly fixHints: { readonly missing: string; readonly broken: string };
  /** Patterns that identify a denial in a command's output. The first match applies. */
  readonly errorPatterns: readonly (readonly [SandboxDenialKind, RegExp])[];
  readonly supportsMounts: boolean;
  /** Returns the support files to create in the sandbox root. Its `bin` directory is prepended to PATH. */
  getFiles(): SandboxFiles;
  getVariables?(directories: SandboxDirectories): Readonly<Record<string, string>>;
  /** Returns the quoted arguments between `program` and the sandboxed command. */
  formatOptions(policy: SandboxPolicy): string;
}

/** SQLite's errors for a WAL database in a read-only directory. A missing database produces the same text. */
export const SQLITE_CANTOPEN = /unable to open database file|SQLITE_CANTOPEN|SQLITE_READONLY_(CANTINIT|DIRECTORY)/;

export function joinPatterns(...patterns: RegExp[]): RegExp {
  return new RegExp(patterns.map((pattern) => pattern.source).join("|"), "i");
}
