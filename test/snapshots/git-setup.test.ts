import { expect, onTestFinished, test, vi } from "vitest";
import { GitSetupReader } from "../../src/snapshots/git-setup.ts";
import { BuildHarness, COMMIT } from "../pi/operations/build-harness.ts";

const REPOSITORY = `git init -q; git config include.path ../../more; echo a > a.txt; ${COMMIT}`;
const STASH = "echo b > a.txt; git stash -q";

test.for([
  ["git config core.autocrlf true", "", { autocrlf: true }],
  ["printf '[core]\\nsparseCheckout\\n' >> .git/config", "", { sparse: true }],
  ["git config -f ../more filter.Up.clean cat", "", { filterOverrides: { "filter.Up.clean": "" } }],
  ["git config -f ../home/.gitconfig core.autocrlf true", "", { autocrlf: true }],
  [STASH, "", { refs: expect.objectContaining({ stashes: [expect.any(String)] }) }],
  [
    "git stash drop -q stash@{1}",
    `${STASH}; ${STASH} -m other`,
    { refs: expect.objectContaining({ stashes: [expect.any(String)] }) },
  ],
  ["git checkout -q --orphan new", "", { canBeAlternate: false }],
  ["rm -rf .git", "", undefined],
  ["git init -q", "rm -rf .git", { canBeAlternate: false }],
])("caches the setup until `%s` invalidates it", async ([change, before, expected]) => {
  const harness = await BuildHarness.createApproved(`${REPOSITORY}; ${before}`);
  // Advance the clock, because files inside the racy window are not cached.
  vi.setSystemTime(Date.now() + 60_000);
  onTestFinished(() => void vi.useRealTimers());
  vi.stubEnv("GIT_CONFIG_GLOBAL", undefined);
  const reader = new GitSetupReader();
  expect(await reader.read(harness.cwd)).toBe(await reader.read(harness.cwd));

  harness.runShell(change);
  expect(await reader.read(harness.cwd)).toEqual(expected && expect.objectContaining(expected));
});
