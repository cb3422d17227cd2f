import { Box } from "ink";
import type { ReactElement } from "react";
import { useStore } from "zustand";
import { createLabel, type Label } from "../core/report/labels.ts";
import { isOpenFinding } from "../core/report/review-items.ts";
import type { ReadonlyStore } from "../core/state/store.ts";
import { formatCount, formatSingleLine } from "../core/text.ts";
import { truncateStart } from "../terminal-text.ts";
import { escapeFileName } from "./base/escape-file-name.ts";
import { bold } from "./base/theme.ts";
import { Frame } from "./components/Frame.tsx";
import { Hints } from "./components/Hints.tsx";
import { getHints, type KeyHint, omitActions } from "./components/keys.ts";
import { Note } from "./components/Note.tsx";
import { Rule } from "./components/Rule.tsx";
import { Title } from "./components/Title.tsx";
import { TextInput } from "./components/text-input/TextInput.tsx";
import { getTextInputHints } from "./components/text-input/text-prompts.ts";
import { getFileAtCursor } from "./diff/cursor.ts";
import { DiffSidebar } from "./diff/DiffSidebar.tsx";
import { getItemAtCursor } from "./diff/findings/items.ts";
import { getFileWarningLabels, REVIEWED_LABEL } from "./diff/labels.ts";
import { getReviewProgressLabels } from "./diff/reviewed-files.ts";
import { type DiffState, getActiveDiffKeys } from "./diff/state.ts";
import { PageBody } from "./pager/PageBody.tsx";
import { RenderedLines } from "./pager/Pager.tsx";
import { PAGE_HINTS } from "./pager/page.ts";
import { getScrollLabels } from "./pager/scroll-labels.ts";

const RULE_RESERVED_COLUMNS = 20;

export function DiffViewer({ store }: { readonly store: ReadonlyStore<DiffState> }): ReactElement {
  const state = useStore(store);
  const { title, help, textInput } = state;
  return (
    <Frame renderContext={state}>
      <Title title={formatSingleLine(title, 200)} labels={getTitleLabels(state)} />
      {help ? <PageBody {...help} /> : <DiffBody state={state} />}
      <Rule left={getCaptionLabels(state)} right={textInput ? [] : getStatusLabels(state)} />
      {textInput ? <TextInput draft={textInput.draft} /> : <Note note={state.warning ?? state.note} />}
      <Hints hints={getDiffHints(state)} />
    </Frame>
  );
}

function DiffBody({ state }: { readonly state: DiffState }): ReactElement {
  const { size, theme, mode, sections, section, listing, viewport, sidebarWidth } = state;
  const isOnFinding = mode !== "list" && listing.entries[viewport.cursorPosition.blockIndex]?.item !== undefined;
  const file = isOnFinding ? undefined : getFileAtCursor(listing, viewport);
  const item = getItemAtCursor(listing, viewport);
  const selected = item ?? file;
  const listWidth = sidebarWidth || (mode === "list" ? size.columns : 0);
  const cursorMarker = mode === "list" ? " " : bold(theme.fg("accent", "❯"));
  const divider = sidebarWidth > 0 ? theme.fg("borderMuted", "│") : "";
  // The margin marks the finding that `a` would accept, or the hunk that `r` would revert.
  const getTarget = (index: number): object | undefined => listing.entries[index]?.item ?? listing.entries[index]?.hunk;
  const target = mode === "list" ? undefined : getTarget(viewport.cursorPosition.blockIndex);
  // The margin is a separate element, so that moving the cursor does not invalidate Ink's cache of the code lines.
  const margins = Array.from({ length: viewport.height }, (_, row) => {
    const { blockIndex = -1, text } = viewport.rows[row] ?? {};
    const bar = target && text !== undefined && getTarget(blockIndex) === target ? theme.fg("accent", "▏") : " ";
    return divider + (row === viewport.cursor ? cursorMarker : bar);
  });
  const marginWidth = divider ? 3 : 2;
  const labels = file ? getFileWarningLabels(file) : [];
  if (file && state.reviewed.has(file.diffHash)) labels.push(REVIEWED_LABEL);
  // The rule repeats the file name, because the file heading scrolls out of view.
  const positionLabels = selected
    ? [
        createLabel(`${selected.index + 1}/${(listing.items ?? listing.files).length}`, "muted"),
        ...getScrollLabels(viewport),
      ]
    : [];
  const name = item
    ? item.headingIndex < viewport.top.blockIndex && formatSingleLine(item.subject)
    : file && truncateStart(escapeFileName(file.path), size.columns - RULE_RESERVED_COLUMNS);
  return (
    <>
      <Rule left={name ? [{ text: name, tone: "accent" }, ...labels] : []} right={positionLabels} />
      <Box height={viewport.height} flexShrink={0}>
        {listWidth > 0 && (
          <DiffSidebar
            {...{ sections, section }}
            files={listing.files}
            items={listing.items}
            fileIndex={selected?.index ?? 0}
            reviewed={state.reviewed}
            isFocused={mode === "list"}
            width={listWidth}
            height={viewport.height}
          />
        )}
        {listWidth < size.columns && (
          <>
            <Box width={marginWidth} flexShrink={0} flexDirection="column">
              <RenderedLines lines={margins} height={viewport.height} />
            </Box>
            <Box width={size.columns - listWidth - marginWidth} flexDirection="column">
              <RenderedLines lines={viewport.rows.map(({ text = "" }) => text)} height={viewport.height} />
            </Box>
          </>
        )}
      </Box>
    </>
  );
}

function getTitleLabels({ sections, section, listing: { summaryLabels } }: DiffState): Label[] {
  const { step, label = "" } = sections[section] ?? {};
  return [createLabel(step === undefined ? formatSingleLine(label, 30) : `Step ${step}`, "accent"), ...summaryLabels];
}

function getCaptionLabels({ textInput, search, viewport, afterStep }: DiffState): Label[] {
  if (textInput) return [{ text: textInput.caption, tone: "accent" }];
  if (search) return [search.getStatusLabel(viewport)];
  return afterStep === undefined ? [] : [createLabel(`Build paused after step ${afterStep}`, "accent")];
}

function getStatusLabels(state: DiffState): Label[] {
  const { comments, listing } = state;
  return [
    ...getReviewProgressLabels(state),
    ...(comments.length > 0 ? [createLabel(formatCount(comments.length, "comment"), "warning")] : []),
    ...(listing.coverageWarnings.length > 0 ? [createLabel("incomplete", "warning")] : []),
  ];
}

function getDiffHints(state: DiffState): readonly KeyHint[] {
  const { textInput, help, mode, comments, afterStep, sections, canUndoRevert, listing, viewport } = state;
  if (textInput) return getTextInputHints(textInput);
  if (help) return PAGE_HINTS;
  const hasSteps = sections.length > 1;
  if (mode === "list")
    return [
      ["↑↓", listing.items ? "select" : "file"],
      ...(hasSteps ? [["←→", "step"] as const] : []),
      ["Enter", "view"],
    ];
  const item = listing.entries[viewport.cursorPosition.blockIndex]?.item;
  const hasNothingToSend = comments.length === 0 && afterStep === undefined && !(item && isOpenFinding(item));
  const unavailableFileActions =
    listing.files.length === 0 || item ? (["revertHunk", "revertFile", "mark"] as const) : [];
  const keys = omitActions(getActiveDiffKeys(state), hasNothingToSend && "send", !hasSteps && "nextSection");
  const acceptHint = item?.isAccepted ? "withdraw" : item?.kind === "manual" ? "check off" : "accept";
  const hinted = keys.map((key) => (key.action === "accept" ? { ...key, hint: acceptHint } : key));
  return getHints(
    omitActions(
      hinted,
      listing.items?.length === 1 && "nextFile",
      !canUndoRevert && "undoRevert",
      ...unavailableFileActions,
    ),
  );
}
