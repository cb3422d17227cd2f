import type { ReactElement } from "react";
import { useStore } from "zustand";
import { formatCommitTitle, getSelectionKey } from "../core/report/commit-preview.ts";
import { createLabel, type Label } from "../core/report/labels.ts";
import type { ReadonlyStore } from "../core/state/store.ts";
import { formatCount } from "../core/text.ts";
import { bold } from "./base/theme.ts";
import { COMMIT_KEYS } from "./commit/keys.ts";
import type { CommitState } from "./commit/view.ts";
import { Frame } from "./components/Frame.tsx";
import { Hints } from "./components/Hints.tsx";
import { getHints } from "./components/keys.ts";
import { Note } from "./components/Note.tsx";
import { Rule } from "./components/Rule.tsx";
import { Title } from "./components/Title.tsx";
import { TextInput } from "./components/text-input/TextInput.tsx";
import { getTextInputHints } from "./components/text-input/text-prompts.ts";
import { getLineCountLabels } from "./diff/labels.ts";
import { RenderedLines } from "./pager/Pager.tsx";
import { getScrollLabels } from "./pager/scroll-labels.ts";

export function CommitDialog({ store }: { readonly store: ReadonlyStore<CommitState> }): ReactElement {
  const state = useStore(store);
  const { preview, selectedCommits, viewport, textInput, footer } = state;
  const scrollLabels = getScrollLabels(viewport);
  return (
    <Frame renderContext={state}>
      <Title title={formatCommitTitle(preview, selectedCommits.length)} />
      <Rule left={getSelectionLabels(state)} right={scrollLabels} />
      <RenderedLines lines={renderListLines(state)} height={viewport.height} />
      <Rule left={textInput ? [createLabel(textInput.caption, "accent")] : []} />
      {textInput && <TextInput draft={textInput.draft} />}
      {footer.map((label) => (
        <Note key={label.text} note={label} />
      ))}
      <Hints hints={textInput ? getTextInputHints(textInput) : getHints(COMMIT_KEYS)} />
    </Frame>
  );
}

function renderListLines({ theme, items, selectedKeys, viewport }: CommitState): string[] {
  return viewport.rows.map(({ text = "", blockIndex, row }, screenRow) => {
    const item = items[blockIndex];
    const cursor = screenRow === viewport.cursor ? bold(theme.fg("accent", "❯")) : " ";
    if (!item || item.kind === "message") return `${cursor} ${text}`;
    let checkbox = theme.fg("warning", " ! ");
    if (item.kind === "file")
      checkbox = selectedKeys.has(getSelectionKey(item.file)) ? theme.fg("accent", "[x]") : "[ ]";
    return `${cursor} ${row === 0 ? checkbox : "   "} ${text}`;
  });
}

function getSelectionLabels({ preview, selectedCommits }: CommitState): Label[] {
  const [selectedFiles = [], allFiles = []] = [selectedCommits, preview.commits].map((commits) =>
    commits.flatMap(({ files }) => files),
  );
  const [selectedCount, fileCount] = [selectedFiles, allFiles].map(
    (files) => new Set(files.map(({ path }) => path)).size,
  );
  const lines = getLineCountLabels(selectedFiles).map(({ text }) => text);
  return [
    createLabel(`${selectedCount} of ${formatCount(fileCount ?? 0, "file")} selected`, "accent"),
    ...(preview.skippedFiles.length > 0 ? [createLabel(`${preview.skippedFiles.length} skipped`, "warning")] : []),
    ...(lines.length > 0 ? [createLabel(lines.join(" "), "muted")] : []),
  ];
}
