import type { CommitPreview, PreviewFile } from "../src/core/report/commit-preview.ts";
import { createLabel } from "../src/core/report/labels.ts";
import type { RenderContext } from "../src/ui/base/view.ts";
import { CommitDialog } from "../src/ui/CommitDialog.tsx";
import { CommitView } from "../src/ui/commit/view.ts";
import { KEYS, ViewDriver } from "./view-driver.ts";

const CONTENT = { kind: "content", id: "0".repeat(40), mode: "100644" } as const;
const ABSENT = { kind: "absent" } as const;

function createFile(path: string, added: number, removed: number, overrides: Partial<PreviewFile> = {}): PreviewFile {
  return {
    path,
    displayPath: path,
    before: CONTENT,
    after: CONTENT,
    source: "own",
    lines: { added, removed },
    ...overrides,
  };
}

const FILES = [
  createFile("src/auth/memory-store.ts", 0, 14, { after: ABSENT }),
  createFile("src/auth/redis-store.ts", 31, 0, { before: ABSENT }),
  createFile("src/config.ts", 3, 2),
];
const MESSAGE =
  "feat(auth): move sessions to Redis\n\nSessions are lost on every deploy, because they live in process memory.";

const PREVIEW: CommitPreview = {
  branch: "main",
  verdict: createLabel("✓ Verified: 2 of 41 tests depend on the change", "success"),
  commits: [{ scope: { kind: "build" }, message: MESSAGE, files: FILES }],
  skippedFiles: [],
  checkedStates: new Map(),
};

const createCommitStory =
  (overrides: Partial<CommitPreview>, ...keys: string[]) =>
  async (renderContext: RenderContext) => {
    const options = { preview: { ...PREVIEW, ...overrides }, answer() {}, onMessageEdited() {} };
    const driver = new ViewDriver((clock) => new CommitView({ ...renderContext, ...options, clock }));
    await driver.press(...keys);
    return <CommitDialog store={driver.view.store} />;
  };

export const COMMIT_STORIES = {
  "commit/one commit": createCommitStory({}),
  "commit/by steps": createCommitStory({
    commits: [
      { scope: { kind: "step", step: 1 }, message: "feat(auth): add a Redis store", files: FILES.slice(1) },
      { scope: { kind: "step", step: 2 }, message: "feat(auth): remove the memory store", files: FILES.slice(0, 1) },
    ],
  }),
  "commit/unsure, inseparable and ignored files": createCommitStory({
    branch: undefined,
    commits: [
      {
        scope: { kind: "build" },
        message: MESSAGE,
        files: [
          ...FILES,
          createFile("src/server.ts", 9, 1, { source: "whole" }),
          createFile("notes.txt", 1, 0, { source: "unsure" }),
        ],
      },
    ],
    skippedFiles: [{ path: ".env", reason: "ignored by git" }],
    checkedStates: new Map([["src/server.ts", CONTENT]]),
  }),
  "commit/message prompt": createCommitStory({}, "e", "!"),
  "commit/edited message": createCommitStory({}, "e", "!", KEYS.enter),
  "commit/empty selection": createCommitStory(
    { commits: [{ scope: { kind: "build" }, message: MESSAGE, files: FILES.slice(2) }] },
    KEYS.down,
    " ",
    "y",
  ),
};
