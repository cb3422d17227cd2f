import { MERGE_CONFLICT } from "../src/core/operations/inverse-merge.ts";
import { markQueuedReverts } from "../src/core/operations/queued-reverts.ts";
import { createRevertFailedNotice, REVERT_QUEUED_NOTICE } from "../src/core/report/revert-notices.ts";
import type { DiffOutcome, DiffScreenOptions } from "../src/core/screens/diff.ts";
import type { RenderContext } from "../src/ui/base/view.ts";
import { DiffViewer } from "../src/ui/DiffViewer.tsx";
import type { DiffTheme } from "../src/ui/diff/highlighter.ts";
import { DiffView } from "../src/ui/diff/view.ts";
import {
  BUILD_SECTIONS,
  CONTROL_CHARACTER_SECTION,
  createEditableDiff,
  createSection,
  FILE_TEXTS,
  NO_HUNKS_SECTION,
  UNPLANNED_FILE,
} from "./diff-samples.ts";
import { KEYS, ViewDriver } from "./view-driver.ts";

const BACKGROUND_COLORS = { added: "30;48;38", removed: "58;34;38" };

/** Stub for the diff theme that Pi provides. */
export const diffTheme: DiffTheme = {
  getLanguage: (path) => (path.endsWith(".ts") ? "typescript" : undefined),
  applyBackground: (change, text) => `\x1b[48;2;${BACKGROUND_COLORS[change]}m${text}\x1b[49m`,
};

/** Drives a `DiffView` and records its outcomes. */
export class DiffDriver extends ViewDriver<DiffView> {
  readonly outcomes: DiffOutcome[] = [];

  constructor(options: RenderContext & Partial<DiffScreenOptions>) {
    super(
      (clock) =>
        new DiffView({
          title: "Move sessions from memory to Redis",
          sections: BUILD_SECTIONS,
          isPlanned: (path) => path !== UNPLANNED_FILE,
          isBusy: () => false,
          canUndoRevert: () => false,
          reviewed: [],
          setReviewed: () => true,
          comments: [],
          done: (outcome) => this.outcomes.push(outcome),
          diffTheme,
          clock,
          ...options,
        }),
    );
  }
}

export const createDiffStory =
  (options: Partial<DiffScreenOptions>, ...keys: string[]) =>
  async (renderContext: RenderContext) => {
    const driver = new DiffDriver({ ...renderContext, ...options });
    await driver.wait(0);
    await driver.press(...keys);
    return <DiffViewer store={driver.view.store} />;
  };

const createEditStory =
  (...keys: string[]) =>
  (renderContext: RenderContext) =>
    createDiffStory(createEditableDiff(FILE_TEXTS), ...keys)(renderContext);

const CONFLICTING_SECTIONS = BUILD_SECTIONS.map((section) => ({
  ...section,
  edit: async () => ({ note: createRevertFailedNotice("src/config.ts", MERGE_CONFLICT) }),
}));

const QUEUEING_SECTIONS: DiffScreenOptions["sections"] = BUILD_SECTIONS.map((section) => ({
  ...section,
  async edit(edit) {
    const diff = await section.load();
    const files = diff.files.map((file) => markQueuedReverts(file, edit.kind === "revert" ? [edit] : []));
    return { note: REVERT_QUEUED_NOTICE, diff: { ...diff, files } };
  },
}));

const COMMENT_KEYS = [KEYS.tab, "c", ..."Make this a setting"];

export const DIFF_STORIES = {
  "diff/whole build": createDiffStory({}),
  "diff/unplanned file": createDiffStory({}, ..."}}}"),
  "diff/single step": createDiffStory({}, KEYS.right),
  "diff/step without changes": createDiffStory({}, KEYS.right, KEYS.right, KEYS.right),
  "diff/list of steps and files": createDiffStory({}, "f", KEYS.down),
  "diff/search": createDiffStory({}, "/", ..."sessionhours", KEYS.enter, KEYS.enter),
  "diff/comment prompt": createDiffStory({}, ...COMMENT_KEYS),
  "diff/comment": createDiffStory({}, ...COMMENT_KEYS, KEYS.enter),
  "diff/comment from another step": createDiffStory({}, ...COMMENT_KEYS, KEYS.enter, KEYS.right, "G"),
  "diff/reverted hunk": createEditStory("r"),
  "diff/undone revert": createEditStory(..."Rz"),
  "diff/all files reverted": createEditStory(..."RR"),
  "diff/revert conflict": createDiffStory({ sections: CONFLICTING_SECTIONS }, "r"),
  "diff/queued revert": createDiffStory({ sections: QUEUEING_SECTIONS, canUndoRevert: () => true }, "r"),
  "diff/undo while the agent is running": createDiffStory({ isBusy: () => true }, "u"),
  "diff/one file reviewed": createDiffStory({}, "m"),
  "diff/all files reviewed": createDiffStory({}, ..."mmmm"),
  "diff/after a step": createDiffStory({ afterStep: 2 }),
  "diff/after a step, change request prompt": createDiffStory({ afterStep: 2 }, "n", ..."Leave the notes out"),
  "diff/after a step, key ignored as typing": createDiffStory({ afterStep: 2 }, "w"),
  "diff/binary, oversized, renamed and unrecorded files": createDiffStory({ sections: [NO_HUNKS_SECTION] }),
  "diff/escaped control characters": createDiffStory({ sections: [CONTROL_CHARACTER_SECTION] }),
  "diff/loading": createDiffStory({ sections: [createSection([], { load: () => new Promise(() => {}) })] }),
  "diff/load failure": createDiffStory({
    sections: [createSection([], { load: () => Promise.reject(new Error("its record was pruned")) })],
  }),
  "diff/help page": createDiffStory({}, "?"),
};
