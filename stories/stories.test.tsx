import { stripVTControlCharacters } from "node:util";
import { visibleWidth } from "@earendil-works/pi-tui";
import { renderToString } from "ink";
import { render } from "ink-testing-library";
import { expect, test } from "vitest";
import CellOutput from "../node_modules/ink/build/output.js";
import { STORIES } from "./stories.tsx";
import { formatStylesAsTags, theme } from "./theme.ts";

// ink-testing-library is fixed at 100 columns, so other sizes use `renderToString`.
const STANDARD_SIZE = { columns: 100, rows: 30 };
const COLOR_SIZE = { columns: 60, rows: 20 };
const OTHER_SIZES = [{ columns: 40, rows: 12 }, COLOR_SIZE, { columns: 140, rows: 24 }];

/** Rewrites the escape sequences of `frame` in their shortest form, so that equal styles give equal snapshots. */
function normalizeStyles(frame) {
  const cells = new CellOutput({ width: 0, height: frame.split("\n").length });
  cells.write(0, 0, frame, { transformers: [] });
  return cells.get().output;
}

test.each(Object.entries(STORIES))("%s", async (name, story) => {
  const { lastFrame, unmount } = render(await story({ size: STANDARD_SIZE, theme }));
  const frames = [[STANDARD_SIZE, lastFrame()]];
  unmount();
  for (const size of OTHER_SIZES) frames.push([size, renderToString(await story({ size, theme }), size)]);

  for (const [{ columns, rows }, frame] of frames) {
    const lines = frame.split("\n");
    expect(Math.max(...lines.map(visibleWidth))).toBeLessThanOrEqual(columns);
    if (/^(review|dashboard|diff|findings|undo|commit)/.test(name)) expect(lines).toHaveLength(rows);
  }
  const sections = frames.map(
    ([{ columns, rows }, frame]) => `=== ${columns}x${rows}\n${stripVTControlCharacters(frame)}\n`,
  );
  sections.push(
    `=== ${COLOR_SIZE.columns}x${COLOR_SIZE.rows}, in color\n${formatStylesAsTags(normalizeStyles(new Map(frames).get(COLOR_SIZE)))}\n`,
  );
  await expect(sections.join("\n").replace(/ +$/gm, "")).toMatchFileSnapshot(
    `snapshots/${name.replace(/[^\w/]+/g, "-")}.txt`,
  );
});
