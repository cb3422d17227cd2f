// Untested on macOS. If the profile is wrong, the probe fails and the sandbox is not used.
import { join } from "node:path";
import { quote } from "shell-quote";
import { joinPatterns, type SandboxBackend, type SandboxPolicy, SQLITE_CANTOPEN } from "./backend.ts";

const READ_ONLY_PROFILE = `
(version 1)
(deny default)
(allow process-exec process-fork file-read* sysctl-read ipc-posix-sem ipc-posix-shm user-preference-read)
(allow sysctl-write (sysctl-name "kern.grade_cputype"))
(allow iokit-open (iokit-registry-entry-class "RootDomainUserClient"))
(allow signal process-info* (target same-sandbox))
(allow mach-lookup
  (global-name "com.apple.system.opendirectoryd.libinfo")
  (global-name "com.apple.system.opendirectoryd.membership")
  (global-name "com.apple.system.notification_center")
  (global-name "com.apple.PowerManagement.control")
  (global-name "com.apple.SystemConfiguration.configd")
  (global-name "com.apple.bsd.dirhelper"))
(allow file-write-data (literal "/dev/null") (subpath "/dev/fd"))
; Apple's bash 3.2 writes here-documents to /var/tmp, and diff copies a pipe to /tmp, regardless of TMPDIR.
(allow file-write* (regex #"^/private/var/tmp/sh-thd[^/]*$") (regex #"^/private/tmp/diff\\.[^/]*$"))
(allow file-write-data (literal "/private/var/tmp"))
(allow file-write* (subpath (param "SCRATCH")))`;

const OFFLINE_PROFILE = `
(deny file-write* (subpath (param "NETWORK_CACHE")))`;

const WORKSPACE_PROFILE = `
(allow file-write* (subpath (param "WORKSPACE")))
; A symlink or an editable install could resolve to the project, which still has the implementation changes.
(deny file-read* (subpath (param "PROJECT")))`;

const NETWORK_PROFILE = `
(allow network-outbound system-socket process-info*)
; ps is setuid, so it cannot start sandboxed. It writes no files.
(allow process-exec (literal "/bin/ps") (with no-sandbox))
(allow mach-lookup
  (global-name "com.apple.sysmond")
  (global-name "com.apple.ocspd")
  (global-name "com.apple.SecurityServer")
  (global-name "com.apple.trustd.agent")
  (global-name "com.apple.networkd")
  (global-name "com.apple.SystemConfiguration.DNSConfiguration"))`;

/** A shim that always passes a template: without one, Apple's mktemp ignores TMPDIR. */
const MKTEMP = `#!/bin/sh
flags= prefix= directory=$TMPDIR
case $* in --* | *" --"?*) exec /usr/bin/mktemp -p "$TMPDIR" "$@" ;; esac
while getopts dqup:t: option; do
  case $option in
    t) prefix=$OPTARG ;;
    p) directory=$OPTARG ;;
    [dqu]) flags="$flags -$option" ;;
    *) exit 1 ;;
  esac
done
shift $((OPTIND - 1))
if [ -n "$prefix" ] || [ $# -eq 0 ]; then set -- "$directory/\${prefix:-tmp}.XXXXXXXXXX" "$@"; fi
exec /usr/bin/mktemp $flags "$@"
`;

function formatOptions({ directories, network, workspace }: SandboxPolicy): string {
  const profile =
    READ_ONLY_PROFILE + (network ? NETWORK_PROFILE : OFFLINE_PROFILE) + (workspace ? WORKSPACE_PROFILE : "");
  // Paths passed as `-D` parameters need no escaping in the profile.
  return quote([
    "-D",
    `SCRATCH=${directories.scratch}`,
    "-D",
    `NETWORK_CACHE=${directories.networkCache}`,
    ...(workspace ? ["-D", `WORKSPACE=${workspace.directory}`, "-D", `PROJECT=${workspace.project}`] : []),
    "-p",
    profile,
    "--",
  ]);
}

export const SANDBOX_EXEC: SandboxBackend = {
  name: "sandbox-exec",
  program: "sandbox-exec",
  supportsMounts: false,
  fixHints: {
    missing: "sandbox-exec is part of macOS. Add /usr/bin to Pi's PATH.",
    broken: "sandbox-exec cannot start inside another sandbox: run Pi from an unsandboxed terminal.",
  },
  // Order matters: writes, sockets and setuid programs all fail with "operation not permitted".
  errorPatterns: [
    ["listen", /listen EPERM|bind(?:\(\))?: operation not permitted|in server_bind/i],
    [
      "network",
      joinPatterns(
        /connect EPERM|getaddrinfo ENOTFOUND/,
        /(?:\bconnectx?:|\bconnect(?:ion)? to .*|urlopen error .*) operation not permitted/,
        /could not resolve host|nodename nor servname/,
      ),
    ],
    ["privilege", /\b(?:ps|top|sudo|su): operation not permitted/i],
    ["database", SQLITE_CANTOPEN],
    ["write", /operation not permitted|attempt to write a readonly database/i],
  ],
  getFiles: () => ({ "bin/mktemp": MKTEMP }),
  getVariables: ({ scratch }) => ({
    // The xcrun shims for git, python3 and make in /usr/bin write a cache file.
    xcrun_db: join(scratch, "xcrun_db"),
  }),
  formatOptions,
};
