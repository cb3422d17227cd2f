import { expect, onTestFinished, test, vi } from "vitest";
import { encodeEvent } from "../../../src/core/state/journal.ts";
import { BuildPersister } from "../../../src/pi/persistence/build-persister.ts";
import { findUnfinishedBuild } from "../../../src/pi/persistence/find-builds.ts";
import { buildSession } from "../../../stories/session-builder.ts";
import { createTestDirectory } from "../../support/cleanup.ts";

const RESTORING_EVENT = { type: "restoring", operation: { id: "undo-1", kind: "undo", changes: [] }, steps: [1] };

/** Persists `plan` in a temporary directory, and resolves to the unfinished build that a lookup finds there. */
function persistAndFindBuild({ plan, events }) {
  const root = createTestDirectory();
  vi.stubEnv("PI_CODING_AGENT_DIR", root.createSubdirectory("agent").path);
  onTestFinished(() => void vi.unstubAllEnvs());
  const sessionManager = { getSessionId: () => "first", getSessionFile: () => "first.jsonl" };
  const persister = new BuildPersister({
    session: { ctx: { cwd: root.createSubdirectory("project").path, sessionManager }, notify: expect.unreachable },
    journal: { events: events.map((event, index) => encodeEvent(event, index)) },
  });
  persister.persistBuild(plan, { type: "approved" });
  return findUnfinishedBuild(persister);
}

test.each(["closed", "left"])("after %s, a build is unfinished only while a restore is pending", async (type) => {
  const session = buildSession().enter().submit("# Title\n\n1. Add a.txt\n").approve().write("a.txt");
  if (type === "closed") session.step(1, "done");
  expect(await persistAndFindBuild(session.add({ type }))).toBeUndefined();
  expect(await persistAndFindBuild(session.add(RESTORING_EVENT))).toMatchObject({ progress: { title: "Title" } });
  expect(await persistAndFindBuild(session.add({ type: "unrestored" }))).toBeUndefined();
});
