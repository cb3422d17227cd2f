// Measures the diff viewer with the real adapter, Ink and Pi's highlighter, rendering a frame after every key.
import { setImmediate, setTimeout } from "node:timers/promises";
import { initTheme, type Theme } from "@earendil-works/pi-coding-agent";
import type { TUI } from "@earendil-works/pi-tui";
import type { FileDiff } from "../src/core/state/changes.ts";
import { INPUT_GUARD_MILLISECONDS } from "../src/core/typing-guard.ts";
import { createUi } from "../src/pi/ink/adapter.tsx";
import type { MountedComponent, ScreenHost } from "../src/pi/runtime/screens.ts";
import type { TerminalSize } from "../src/ui/base/text-layout.ts";
import { diffTheme } from "../stories/diff.tsx";
import { createSection } from "../stories/diff-samples.ts";
import { theme } from "../stories/theme.ts";
import { createLargeUndoPreview } from "../stories/undo.tsx";
import { computePercentile, createRow, formatMilliseconds, measureTime, type Row } from "./measure.ts";

/** Moves by line, and to pages, changes and files that are not in the layout cache. */
const NAVIGATION_KEYS = ["j", "j", "j", "\t", " ", "j", "j", "]", "j", "}"];
const KEYS = [...Array(12).fill(NAVIGATION_KEYS).flat(), ..."G{g"];
const MARK_KEYS = Array(60).fill(["m", "j"]).flat();
const CHECKBOX_KEYS = [...Array(20).fill(["j", " ", "j", "j", "\x1b[6~", "a"]).flat(), ..."Gg"];
const ROUNDS = 3;

const STUB_DIFF_OPTIONS = {
  isPlanned: () => true,
  isBusy: () => false,
  canUndoRevert: () => false,
  reviewed: [],
  setReviewed: () => true,
  comments: [],
  done() {},
};

const piTheme = {
  ...theme,
  bg: (color: string, text: string) => diffTheme.applyBackground(color === "toolErrorBg" ? "removed" : "added", text),
};

/** Creates TypeScript diffs. Each hunk has five lines with one changed word, and three context lines per side. */
function createFileDiffs(files: number, linesPerFile: number): FileDiff[] {
  const createCodeLines = (sign: string, from: number, count: number, word: string): string[] =>
    Array.from(
      { length: count },
      (_, n) => `${sign}  const part${from + n} = await ${word}.get("key-${from + n}", { retries: 3 });`,
    );
  return Array.from({ length: files }, (_, file) => ({
    path: `src/area-${file % 40}/handler-${file}.ts`,
    kind: "modified",
    stamp: String(file),
    lines: { added: linesPerFile / 2, removed: linesPerFile / 2 },
    hunks: Array.from({ length: linesPerFile / 10 }, (_, hunk) => {
      const [start, id] = [hunk * 30 + 1, file * 100 + hunk * 30];
      const lines = [
        createCodeLines(" ", id, 3, "cache"),
        createCodeLines("-", id + 3, 5, "memory"),
        createCodeLines("+", id + 3, 5, "redis"),
        createCodeLines(" ", id + 8, 3, "cache"),
      ];
      return { oldStart: start, newStart: start, lines: lines.flat() };
    }),
  }));
}

interface Timing {
  readonly opening: number;
  readonly key: number;
}

function measureDiffViewer(
  files: readonly FileDiff[],
  size: TerminalSize,
  keys: readonly string[] = KEYS,
): Promise<Timing> {
  const options = { title: "Use Redis", sections: [createSection(files)], ...STUB_DIFF_OPTIONS };
  return measureKeys((host) => createUi().mountDiff(host, options), size, keys);
}

async function measureKeys(
  open: (host: ScreenHost) => MountedComponent,
  size: TerminalSize,
  keys: readonly string[],
): Promise<Timing> {
  const tui = { terminal: size, requestRender() {} } as unknown as TUI;
  const host = { tui, theme: piTheme as unknown as Theme, onError: (error: unknown) => void Promise.reject(error) };
  const times: number[] = [];
  const openings: number[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    const start = performance.now();
    const viewer = open(host);
    await setImmediate();
    viewer.render(size.columns);
    openings.push(performance.now() - start);
    // Until the typing guard expires, only navigation keys are accepted.
    await setTimeout(INPUT_GUARD_MILLISECONDS + 50);
    for (const key of keys) {
      times.push(
        measureTime(() => {
          viewer.handleInput?.(key);
          viewer.render(size.columns);
        }),
      );
      await setImmediate();
    }
    viewer.dispose();
  }
  return { opening: Math.max(...openings), key: computePercentile(times, 0.95) };
}

export async function measureDiff(): Promise<Row[]> {
  initTheme("dark");
  const [defaultSize, wideSize] = [
    { columns: 100, rows: 30 },
    { columns: 200, rows: 50 },
  ];
  await measureDiffViewer(createFileDiffs(20, 50), defaultSize);
  const timings = [
    await measureDiffViewer(createFileDiffs(1, 10), defaultSize),
    await measureDiffViewer(createFileDiffs(1, 100_000), defaultSize),
    await measureDiffViewer(createFileDiffs(5_000, 20), defaultSize),
  ];
  const keys = timings.map(({ key }) => key);
  const { key: wideKey } = await measureDiffViewer(createFileDiffs(1_000, 100), wideSize);
  const opening = Math.max(...timings.map((timing) => timing.opening));
  const marking = await measureDiffViewer(createFileDiffs(5_000, 20), defaultSize, MARK_KEYS);
  const list = { title: "Undo the whole build?", preview: createLargeUndoPreview(5_000), answer() {} };
  const checkboxTiming = await measureKeys((host) => createUi().mountUndoList(host, list), defaultSize, CHECKBOX_KEYS);
  return [
    createRow(
      "Diff, key to frame at 100x30, 95th percentile: 10 changed lines / 100,000 in one file / in 5,000",
      "16 ms",
      keys.map(formatMilliseconds).join(" / "),
      Math.max(...keys) <= 16,
    ),
    createRow("The same at 200x50, 100,000 lines in 1,000 files", "33 ms", formatMilliseconds(wideKey), wideKey <= 33),
    createRow(
      "The same at 100x30 in 5,000 files: marking them as reviewed / toggling them in the list of an undo",
      "16 ms",
      `${formatMilliseconds(marking.key)} / ${formatMilliseconds(checkboxTiming.key)}`,
      Math.max(marking.key, checkboxTiming.key) <= 16,
    ),
    createRow(
      "From a diff of 100,000 lines to its first frame",
      "under 1 s",
      formatMilliseconds(opening),
      opening < 1000,
    ),
  ];
}
