import type { ReactElement } from "react";
import { useStore } from "zustand";
import type { Label } from "../core/report/labels.ts";
import type { ReadonlyStore } from "../core/state/store.ts";
import { formatCount, formatSingleLine } from "../core/text.ts";
import { bold } from "./base/theme.ts";
import { Frame } from "./components/Frame.tsx";
import { Hints } from "./components/Hints.tsx";
import { getHints } from "./components/keys.ts";
import { Note } from "./components/Note.tsx";
import { Rule } from "./components/Rule.tsx";
import { Title } from "./components/Title.tsx";
import { getLineCountLabels } from "./diff/labels.ts";
import { RenderedLines } from "./pager/Pager.tsx";
import { getScrollLabels } from "./pager/scroll-labels.ts";
import { UNDO_KEYS } from "./undo/keys.ts";
import type { UndoState } from "./undo/view.ts";

export function UndoList({ store }: { readonly store: ReadonlyStore<UndoState> }): ReactElement {
  const state = useStore(store);
  const { title, viewport, sideEffectWarning, warning, note } = state;
  const scrollLabels = getScrollLabels(viewport);
  return (
    <Frame renderContext={state}>
      <Title title={formatSingleLine(title, 200)} />
      <Rule left={getSelectionLabels(state)} right={scrollLabels} />
      <RenderedLines lines={renderFileLines(state)} height={viewport.height} />
      <Rule />
      <Note note={sideEffectWarning} />
      <Note note={warning ?? note} />
      <Hints hints={getHints(UNDO_KEYS)} />
    </Frame>
  );
}

function renderFileLines({ theme, preview, selectedPaths, viewport }: UndoState): string[] {
  if (viewport.rows.length === 0) return [theme.fg("muted", " No files need to be restored.")];
  return viewport.rows.map(({ text = "", blockIndex, row }, screenRow) => {
    const candidate = preview.candidates[blockIndex];
    let checkbox = theme.fg("warning", " ! ");
    if (candidate) checkbox = selectedPaths.has(candidate.path) ? theme.fg("accent", "[x]") : "[ ]";
    return `${screenRow === viewport.cursor ? bold(theme.fg("accent", "❯")) : " "} ${row === 0 ? checkbox : "   "} ${text}`;
  });
}

function getSelectionLabels({ preview: { candidates, skippedFiles }, selectedPaths }: UndoState): Label[] {
  const lines = getLineCountLabels(candidates.filter(({ path }) => selectedPaths.has(path))).map(({ text }) => text);
  return [
    { text: `${selectedPaths.size} of ${formatCount(candidates.length, "file")} selected`, tone: "accent" },
    ...(skippedFiles.length > 0 ? [{ text: `${skippedFiles.length} skipped`, tone: "warning" } as const] : []),
    ...(lines.length > 0 ? [{ text: lines.join(" "), tone: "muted" } as const] : []),
  ];
}
