import { existsSync } from "node:fs";
import { join } from "node:path";
import { quote } from "shell-quote";
import {
  joinPatterns,
  type SandboxBackend,
  type SandboxPolicy,
  SQLITE_CANTOPEN,
  type WorkspaceMount,
} from "./backend.ts";
import type { SandboxDirectories } from "./directories.ts";
import { compileSocketFilter } from "./seccomp.ts";
import { readSshDropIns, SSH_COPY_DIRECTORY, SSH_DROP_IN_DIRECTORY } from "./ssh-drop-ins.ts";

const FILTER_DESCRIPTOR = 9;
const FILTER_FILE = "sockets.bpf";

function getWorkspaceOptions({ project, directory, overlay }: WorkspaceMount): string[][] {
  if (!overlay) return [["--bind", directory, project]];
  const { workDirectory, home } = overlay;
  return [
    home ? ["--overlay-src", home.path, "--overlay", home.upper, home.work, home.path] : [],
    ["--overlay-src", project, "--overlay", directory, workDirectory, project],
  ];
}

function getFilesystemOptions({ directories: { scratch }, workspace }: SandboxPolicy): string[][] {
  return [
    // No overlay or private /tmp while planning: writes would appear to succeed, and a project may be under /tmp.
    ["--ro-bind", "/", "/"],
    ...(workspace ? getWorkspaceOptions(workspace) : []),
    ["--dev", "/dev"],
    ["--tmpfs", "/dev/shm"],
    ["--remount-ro", "/dev"],
    ["--bind", scratch, scratch],
    // The dynamic loader removes an inherited TMPDIR if bwrap is installed setuid.
    ["--setenv", "TMPDIR", scratch],
    ["--unshare-user", "--unshare-ipc", "--unshare-uts"],
    // With capabilities, root could remount the file system as writable.
    ["--cap-drop", "ALL"],
    ["--die-with-parent"],
  ];
}

function getSshOptions({ root }: SandboxDirectories): string[][] {
  const copies = join(root, SSH_COPY_DIRECTORY);
  return existsSync(copies) ? [["--ro-bind", copies, SSH_DROP_IN_DIRECTORY]] : [];
}

function getIsolationOptions({ networkCache }: SandboxDirectories): string[][] {
  return [
    ["--ro-bind", networkCache, networkCache],
    ["--unshare-net"],
    // `--new-session` escapes Pi's process group kill, so it requires a PID namespace, whose processes exit together.
    ["--unshare-pid", "--new-session"],
    ["--proc", "/proc"],
    // A writable /proc would let root change kernel parameters.
    ["--remount-ro", "/proc"],
    ["--seccomp", String(FILTER_DESCRIPTOR)],
  ];
}

function formatOptions(policy: SandboxPolicy): string {
  const { directories, network } = policy;
  const common = quote([...getFilesystemOptions(policy), ...getSshOptions(directories)].flat());
  if (network) return `${common} --`;
  // If the seccomp filter file is missing, the redirect fails and the command does not run.
  return `${common} ${quote(getIsolationOptions(directories).flat())} ${FILTER_DESCRIPTOR}<${quote([join(directories.root, FILTER_FILE)])} --`;
}

export const BUBBLEWRAP: SandboxBackend = {
  name: "bubblewrap",
  program: "bwrap",
  supportsMounts: true,
  fixHints: {
    missing:
      "Install the bubblewrap package (`sudo apt install bubblewrap`, `sudo dnf install bubblewrap` or " +
      "`sudo pacman -S bubblewrap`), then start a new plan.",
    broken:
      "bubblewrap needs an x64 or arm64 machine that allows unprivileged user namespaces. " +
      "On Ubuntu 24.04 and later, put `abi <abi/4.0>, profile bwrap /usr/bin/bwrap flags=(unconfined) { userns, }` " +
      "in /etc/apparmor.d/bwrap and run `sudo apparmor_parser -r /etc/apparmor.d/bwrap`. " +
      "In Docker, start the container with `--security-opt seccomp=unconfined --security-opt apparmor=unconfined " +
      "--security-opt systempaths=unconfined`, which weakens the container's isolation. Then start a new plan.",
  },
  errorPatterns: [
    [
      "write",
      joinPatterns(
        /read-only file system|\bEROFS[:']|attempt to write a readonly database/,
        // Node's recursive mkdir reports EROFS as ENOENT.
        /ENOENT: no such file or directory, mkdir/,
      ),
    ],
    ["database", SQLITE_CANTOPEN],
    [
      "network",
      joinPatterns(
        /(?:connect|listen|getaddrinfo|code) (?:ENETUNREACH|EAFNOSUPPORT|EAI_AGAIN|ECONNREFUSED)/,
        /network is unreachable|address family not supported/,
        /temporary failure in name resolution|could not resolve (?:host|proxy)/,
        /connection refused|(?:couldn't|could not) connect to server/,
      ),
    ],
  ],
  getFiles: () => ({ [FILTER_FILE]: compileSocketFilter(process.arch), ...readSshDropIns() }),
  formatOptions,
};
