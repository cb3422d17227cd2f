// One finding of each kind.
import type { Finding } from "../src/core/state/trial-results.ts";

const FILE = "test/sessions.test.ts";

function createFinding(kind: Finding["kind"], test: string, line: number, diff: string, message?: string): Finding {
  const hunks = [{ oldStart: line, newStart: line, lines: diff.split("\n").slice(1) }];
  return { id: kind, kind, test, file: FILE, line, message, excerpts: [{ path: FILE, hunks }] };
}

export const FINDINGS: Readonly<Record<Finding["kind"], Finding>> = {
  missing: { id: "missing", kind: "missing", test: "survives a restart", excerpts: [] },
  "changed-failing": createFinding(
    "changed-failing",
    "expires a session",
    41,
    `
 test("expires a session", async () => {
   const token = await store.create(user);
-  clock.advance(days(29));
+  clock.advance(hours(11));
   expect(await store.get(token)).toEqual(user);
 });`,
    "AssertionError: expected undefined to deeply equal { id: 7 }\n    at test/sessions.test.ts:44:34",
  ),
  "changed-not-compiling": createFinding(
    "changed-not-compiling",
    "creates a session",
    12,
    `
 test("creates a session", async () => {
-  const store = new MemoryStore();
+  const store = new RedisSessionStore(redis);
   expect(await store.create(user)).toHaveLength(43);
 });`,
    "Error: Cannot find module '../src/auth/memory-store.ts'",
  ),
  masking: createFinding(
    "masking",
    "connects to Redis",
    5,
    `
+test("connects to Redis", () => {
+  process.env.SESSION_HOURS = "720";
+});`,
  ),
  removed: {
    ...createFinding(
      "removed",
      "counts sessions",
      58,
      `
-test("counts sessions", () => {
-  expect(store.size).toBe(0);
-});`,
    ),
    isDeleted: true,
  },
  skipped: createFinding(
    "skipped",
    "signs out everywhere",
    72,
    `
-test("signs out everywhere", async () => {
+test.skip("signs out everywhere", async () => {
   await store.deleteAll(user);
   expect(await store.get(token)).toBeUndefined();
 });`,
  ),
  "not-run": {
    id: "not-run",
    kind: "not-run",
    test: "rejects a forged token",
    file: "test/upgrade.test.ts",
    line: 20,
    causes: ["vitest.config.ts"],
    excerpts: [
      {
        path: "vitest.config.ts",
        hunks: [
          { oldStart: 3, newStart: 3, lines: ["   test: {", '+    exclude: ["test/upgrade.test.ts"],', "   },"] },
        ],
      },
    ],
  },
  "edited-after-failure": createFinding(
    "edited-after-failure",
    "renews on use",
    88,
    `
 test("renews on use", async () => {
   await store.get(token);
-  expect(await redis.ttl(key)).toBe(43_200);
+  expect(await redis.ttl(key)).toBeGreaterThan(0);
 });`,
    "AssertionError: expected 3600 to be 43200",
  ),
  "not-compared": createFinding(
    "not-compared",
    "shares a session between instances",
    97,
    `
 test("shares a session between instances", async () => {
-  expect(await second.get(token)).toEqual(user);
+  expect(await second.get(token)).toBeDefined();
 });`,
  ),
};
