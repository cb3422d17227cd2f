// Untested on macOS: these tests check only the generated profile, the mktemp shim and the error patterns.
import { execFileSync } from "node:child_process";
import { parse } from "shell-quote";
import { describe, expect, test } from "vitest";
import { SANDBOX_EXEC } from "../../src/sandbox/sandbox-exec.ts";
import { createTestDirectory } from "../support/cleanup.ts";

const directories = { root: "/r", scratch: '/r/a "b"', networkCache: '/r/a "b"/.network-cache' };

function getProfile(network) {
  const words = parse(SANDBOX_EXEC.formatOptions({ directories, network }));
  return words[words.indexOf("-p") + 1].replace(/^;.*\n/gm, "");
}

describe.each([false, true])("the profile with network %s", (network) => {
  test("denies by default, is balanced, and contains no user path", () => {
    const text = getProfile(network);
    expect(text).toMatch(/^\s*\(version 1\)\s*\(deny default\)/);
    expect(text.split("(").length).toBe(text.split(")").length);
    expect(text).not.toContain(directories.scratch);
  });

  test("outside the scratch directory, lets only bash's and diff's own temporary files be written", () => {
    const patterns = [...getProfile(network).matchAll(/\(regex #"(.*?)"\)/g)].map(([, source]) => new RegExp(source));
    const allowed = ["/private/var/tmp/sh-thd-1700000000", "/private/tmp/diff.a1B2c3"];
    const others = ["/private/tmp/a", "/private/tmp/diffs", "/private/tmp/diff.a/b", "/Users/a/private/tmp/diff.a"];
    expect([...allowed, ...others].filter((path) => patterns.some((pattern) => pattern.test(path)))).toEqual(allowed);
  });

  test("opens connections and ps only with the network", () => {
    for (const rule of ["network-outbound", "no-sandbox", "com.apple.sysmond"]) {
      expect([rule, getProfile(network).includes(rule)]).toEqual([rule, network]);
    }
    expect(getProfile(network)).toContain("SystemConfiguration.configd");
  });
});

test("in a workspace, the copy is writable and the project cannot be read", () => {
  const words = parse(
    SANDBOX_EXEC.formatOptions({ directories, network: false, workspace: { project: "/p q", directory: "/r/copy" } }),
  );
  expect(words).toEqual(expect.arrayContaining(["WORKSPACE=/r/copy", "PROJECT=/p q"]));
  expect(words[words.indexOf("-p") + 1]).toMatch(
    /allow file-write\* \(subpath \(param "WORKSPACE".*deny file-read\* \(subpath \(param "PROJECT"/s,
  );
});

test.each([
  [[], /^\/tmp\.\w{10}$/],
  [["-d"], /^\/tmp\.\w{10}$/],
  [["-t", "a b"], /^\/a b\.\w{10}$/],
  [["-dt", "a"], /^\/a\.\w{10}$/],
  [["--directory"], /^\/tmp\.\w+$/],
])("the mktemp shim sends %j to the scratch directory", { tags: "posix" }, (args, name) => {
  const directory = createTestDirectory();
  const shim = directory.write("mktemp", SANDBOX_EXEC.getFiles()["bin/mktemp"]);
  const created = execFileSync("sh", [shim, ...args], { env: { TMPDIR: directory.path }, encoding: "utf8" });
  expect(created.trim().replace(directory.path, "")).toMatch(name);
});

test.each([
  ["touch: a.txt: Operation not permitted", "write"],
  ["Error: EPERM: operation not permitted, open 'a.txt'", "write"],
  ["Error: EPERM: operation not permitted, open 'src/socket.ts'", "write"],
  ["touch: connect.ts: Operation not permitted", "write"],
  ["Error: listen EPERM: operation not permitted 127.0.0.1", "listen"],
  ["listen tcp 127.0.0.1:0: bind: operation not permitted", "listen"],
  ["Error: connect EPERM 127.0.0.1:5432", "network"],
  ["dial unix /var/run/docker.sock: connect: operation not permitted", "network"],
  ['connection to server on socket "/tmp/.s.PGSQL.5432" failed: Operation not permitted', "network"],
  ["<urlopen error [Errno 1] Operation not permitted>", "network"],
  ["bash: /usr/bin/top: Operation not permitted", "privilege"],
  ["Error: unable to open database file", "database"],
  ["cat: a.txt: No such file or directory", undefined],
])("%j is detected as the denial kind: %s", (output, expected) => {
  expect(SANDBOX_EXEC.errorPatterns.find(([, pattern]) => pattern.test(output))?.[0]).toBe(expected);
});
