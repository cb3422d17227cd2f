import type { UndoPreview } from "../src/core/report/undo-messages.ts";
import type { UndoListOptions } from "../src/core/screens/undo-list.ts";
import type { RenderContext } from "../src/ui/base/view.ts";
import { UndoList } from "../src/ui/UndoList.tsx";
import { UndoView } from "../src/ui/undo/view.ts";
import { KEYS, ViewDriver } from "./view-driver.ts";

const CONTENT = { kind: "content", id: "0".repeat(40), mode: "100644" } as const;
const ABSENT = { kind: "absent" } as const;

type Candidate = UndoPreview["candidates"][number];

export function createCandidate(
  path: string,
  added: number,
  removed: number,
  overrides: Partial<Candidate> = {},
): Candidate {
  return { path, before: CONTENT, after: CONTENT, lines: { added, removed }, ...overrides };
}

export const SIMPLE_UNDO_PREVIEW: UndoPreview = {
  candidates: [
    createCandidate("src/auth/memory-store.ts", 1, 0, { before: ABSENT }),
    createCandidate("src/auth/redis-store.ts", 0, 8, { after: ABSENT }),
    createCandidate("src/config.ts", 2, 3),
  ],
  skippedFiles: [],
  steps: [1, 2],
  madeCommits: false,
};

export const MIXED_UNDO_PREVIEW: UndoPreview = {
  candidates: [
    createCandidate("notes.txt", 0, 1, { deselectedReason: "may not be the build's: it changed during bash npm test" }),
    createCandidate("package-lock.json", 4, 61, { changedDuring: "bash npm install redis" }),
    ...SIMPLE_UNDO_PREVIEW.candidates,
  ],
  skippedFiles: [{ path: "src/server.ts", reason: "conflict: changed since, in the same lines" }],
  steps: [1, 2, 3],
  madeCommits: true,
};

export const createLargeUndoPreview = (fileCount: number): UndoPreview => ({
  ...SIMPLE_UNDO_PREVIEW,
  candidates: Array.from({ length: fileCount }, (_, file) =>
    createCandidate(`src/area-${file % 40}/handler-${file}.ts`, 5, 5),
  ),
});

/** Drives an `UndoView` and records its answers. */
export class UndoDriver extends ViewDriver<UndoView> {
  readonly answers: (string[] | undefined)[] = [];

  constructor(options: RenderContext & Partial<UndoListOptions>) {
    const answer = (selectedPaths?: ReadonlySet<string>): void =>
      void this.answers.push(selectedPaths && [...selectedPaths].sort());
    super(
      (clock) =>
        new UndoView({ title: "Undo the whole build?", preview: SIMPLE_UNDO_PREVIEW, answer, clock, ...options }),
    );
  }
}

const createUndoStory =
  (options: Partial<UndoListOptions>, ...keys: string[]) =>
  async (renderContext: RenderContext) => {
    const driver = new UndoDriver({ ...renderContext, ...options });
    await driver.press(...keys);
    return <UndoList store={driver.view.store} />;
  };

export const UNDO_STORIES = {
  "undo/whole build": createUndoStory({}),
  "undo/unsure, unplanned and conflicting files": createUndoStory({ preview: MIXED_UNDO_PREVIEW }),
  "undo/steps with later fixes and a follow-up": createUndoStory({
    title: "Undo step 2 and all later steps?",
    preview: {
      ...SIMPLE_UNDO_PREVIEW,
      steps: [2, 3],
      laterSegments: [{ kind: "fixes" }, { kind: "follow-up", id: "1", text: "Make the timeout a setting" }],
    },
  }),
  "undo/one file deselected": createUndoStory({}, KEYS.down, " "),
  "undo/empty selection": createUndoStory({}, "a", "y"),
  "undo/after Enter": createUndoStory({}, KEYS.enter),
  "undo/key ignored as typing": createUndoStory({}, "w"),
  "undo/many files": createUndoStory({ preview: createLargeUndoPreview(300) }, "G"),
  "undo/no files to restore": createUndoStory({ preview: { ...SIMPLE_UNDO_PREVIEW, candidates: [] } }),
  "undo/after tree navigation": createUndoStory({
    title: "Restore the files to this point in the session?",
    preview: { ...SIMPLE_UNDO_PREVIEW, steps: [] },
  }),
};
