// Types derive from the stored schemas, so renaming a property would silently change a stored or public key.
import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { completeCommand } from "../../src/core/command.ts";
import { BUILD_METADATA_ENVELOPE_SCHEMA, BUILD_METADATA_SCHEMA } from "../../src/core/persistence/build-metadata.ts";
import { PLAN_OPTION_DEFINITIONS } from "../../src/core/plan-options.ts";
import { SETTING_DEFINITIONS } from "../../src/core/settings.ts";
import { JOURNAL_ENTRY_TYPE } from "../../src/core/state/entries.ts";
import { EVENT_SCHEMAS } from "../../src/core/state/events.ts";
import { encodeEvent } from "../../src/core/state/journal.ts";
import { OPERATION } from "../../src/core/state/operation.ts";
import { PUBLISHED_CAUSES, STATE_CHANNEL } from "../../src/core/use-cases/state-event.ts";
import { MESSAGE_TYPES } from "../../src/pi/runtime/conversation/messages.ts";
import { expectContract, flattenSchema, flattenValue } from "../support/contract.ts";
import { BuildHarness, COMMIT, createPlanText, LARGE } from "./operations/build-harness.ts";

const REPOSITORY = `git init -q; echo a > a.txt; echo b > b.txt; printf '*.log\\ncache/\\ntrees/\\n' > .gitignore; ${COMMIT}`;

/** Returns the content of each file below `agent/pi-plan` whose path matches `pattern`. */
function readStoredFiles(harness: BuildHarness, pattern: RegExp): Buffer[] {
  const directory = harness.home.createSubdirectory("agent/pi-plan");
  return directory.listFiles().flatMap((file) => (pattern.test(file) ? [readFileSync(directory.resolve(file))] : []));
}

test("event schemas", async () => {
  await expectContract("events", [
    ...flattenValue("(envelope)", encodeEvent({ type: "left", planId: "id" }, 0)),
    ...Object.entries(EVENT_SCHEMAS).flatMap(([type, schema]) => flattenSchema(type, schema)),
  ]);
});

test("operation schema", async () => {
  await expectContract("operation", flattenSchema("operation", OPERATION));
});

test("card.json schemas", async () => {
  await expectContract("card", [
    ...flattenSchema("card", BUILD_METADATA_SCHEMA),
    ...flattenSchema("envelope", BUILD_METADATA_ENVELOPE_SCHEMA),
  ]);
});

test("setting keys and schemas", async () => {
  const lines = Object.entries(SETTING_DEFINITIONS).flatMap(([key, { schema }]) =>
    flattenSchema(`plan.${key}`, schema),
  );
  await expectContract("settings", lines);
});

test("subcommands, flags, environment variables, message types and state causes", async () => {
  await expectContract("names", [
    ...completeCommand("").map(({ value }) => `argument ${value.trim()}`),
    ...PLAN_OPTION_DEFINITIONS.flatMap(({ flags }) => flags).map((flag) => `argument ${flag}`),
    ...PLAN_OPTION_DEFINITIONS.map(({ environmentVariable: variable }) => `variable ${variable}`),
    ...Object.values(MESSAGE_TYPES).map((type) => `message ${type}`),
    ...PUBLISHED_CAUSES.map((cause) => `cause ${cause}`),
    `channel ${STATE_CHANNEL}`,
    `entry ${JOURNAL_ENTRY_TYPE}`,
  ]);
});

test("keys of the in-flight call record", async () => {
  const harness = await BuildHarness.createApproved(REPOSITORY);
  await harness.writeFile("a.txt", "changed\n");
  await harness.sendUserMessage("Change both files");
  await harness.writeFile("a.txt", "changed again\n");
  const runCall = await harness.startCall("bash", { command: "echo x > a.txt; rm -r cache; ./format b.txt" });
  const records = readStoredFiles(harness, /^checkpoints\/[^/]+\/running\/\d+\.json$/);
  await runCall(() => {});

  expect(records).toHaveLength(1);
  await expectContract("in-flight-record", flattenValue("record", JSON.parse(String(records[0]))));
});

test("keys of stored snapshots", async () => {
  const setupScripts = [
    `${REPOSITORY}; echo stashed > a.txt; git stash -q; git worktree add -q trees/linked
     git sparse-checkout set src; mkdir cache; echo x > cache/x; echo x > debug.log; echo x > untracked.txt`,
    "echo a > a.txt; echo x > untracked.txt",
  ];
  const lines = [];
  for (const script of setupScripts) {
    const harness = await BuildHarness.createApproved(script, { limits: LARGE });
    await harness.runBash("echo changed > b.txt; rm untracked.txt; touch cache/x trees/linked/a.txt");
    await harness.runBash("rm b.txt");
    const records = readStoredFiles(harness, /^checkpoints\/[^/]+\/records\/[0-9a-f]{24}$/);
    lines.push(...records.flatMap((record) => flattenValue("snapshot", JSON.parse(String(gunzipSync(record))))));
    await harness.endRun();
  }
  await expectContract("snapshot", lines);
});

test("keys of a saved plan's record", async () => {
  const harness = new BuildHarness(REPOSITORY);
  await harness.enterPlanMode();
  harness.dispatch({ type: "submitted", version: 1, author: "model", text: createPlanText("Change `a.txt`") });
  harness.dispatch({ type: "commented", version: 1, comment: { line: 0, passage: "Birds", text: "Rename it" } });
  await harness.runCommand("save");
  const records = readStoredFiles(harness, /^saved\/[0-9a-f]{64}\.json$/);

  expect(records).toHaveLength(1);
  await expectContract("saved-plan-record", flattenValue("record", JSON.parse(String(records[0]))));
});
