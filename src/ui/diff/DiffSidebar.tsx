import { visibleWidth } from "@earendil-works/pi-tui";
import { Box, Transform } from "ink";
import { memo, type ReactElement } from "react";
import { CHANGE_KIND_MARKS } from "../../core/report/file-report.ts";
import type { ScreenSection } from "../../core/screens/diff.ts";
import { formatCount, formatSingleLine, joinNonEmpty } from "../../core/text.ts";
import { truncateEnd } from "../../terminal-text.ts";
import { escapeFileName } from "../base/escape-file-name.ts";
import { padToWidth } from "../base/text-layout.ts";
import { bold, stripStyles } from "../base/theme.ts";
import { List } from "../components/List.tsx";
import { useTheme } from "../components/render-context.tsx";
import { FittedText, Styled } from "../components/Styled.tsx";
import { ItemRow } from "./findings/ItemRow.tsx";
import { truncateDirectoryStart } from "./format.ts";
import { getLineCountLabels, REVIEWED_LABEL } from "./labels.ts";
import type { ListedFile, ListedItem } from "./listing.ts";

interface DiffSidebarProps {
  readonly sections: readonly ScreenSection[];
  readonly section: number;
  readonly files: readonly ListedFile[];
  /** If set, `items` is listed instead of `files`. */
  readonly items?: readonly ListedItem[];
  readonly fileIndex: number;
  readonly reviewed: ReadonlySet<string | undefined>;
  readonly isFocused: boolean;
  readonly width: number;
  readonly height: number;
}

/** Lists `sections` and the `files` of the selected section. Memoized to avoid re-rendering on scroll within a file. */
export const DiffSidebar = memo(function DiffSidebar(props: DiffSidebarProps): ReactElement {
  const { sections, section, files, items, fileIndex, reviewed, isFocused, width, height } = props;
  const sectionRows = Math.min(sections.length, Math.max(1, Math.floor(height / 3)));
  const listHeight = Math.max(0, height - sectionRows - 1);
  const cursorMarker = isFocused ? "❯" : "▸";
  const legend = joinNonEmpty(" ", [
    files.some(({ isPlanned }) => !isPlanned) && "! unplanned",
    files.some(({ isPlanned, verificationRole }) => isPlanned && verificationRole) && "* tests",
  ]);
  return (
    <Box flexDirection="column" width={width} height={height} flexShrink={0}>
      <List items={sections} selected={section} height={sectionRows}>
        {({ label, step }, isSelected) => (
          <FittedText color={isSelected ? "accent" : "muted"} bold={isSelected}>
            {truncateEnd(
              `${isSelected ? "▸" : " "} ${step === undefined ? "" : `${step}. `}${formatSingleLine(label, width)}`,
              width - 1,
            )}
          </FittedText>
        )}
      </List>
      <Box height={1} flexShrink={0} paddingLeft={2} paddingRight={1} justifyContent="space-between">
        <Styled color="dim">{items ? formatCount(items.length, "item") : formatCount(files.length, "file")}</Styled>
        {legend && (
          <Styled color="warning">{truncateEnd(legend, width - 4 - formatCount(files.length, "file").length)}</Styled>
        )}
      </Box>
      {items ? (
        <List items={items} selected={fileIndex} height={listHeight}>
          {(item, isSelected) => <ItemRow item={item} cursorMarker={isSelected && cursorMarker} width={width - 1} />}
        </List>
      ) : (
        <List items={files} selected={fileIndex} height={listHeight}>
          {(item, isSelected) => (
            <FileRow
              file={item}
              isReviewed={reviewed.has(item.diffHash)}
              cursorMarker={isSelected && cursorMarker}
              width={width - 1}
            />
          )}
        </List>
      )}
    </Box>
  );
});

interface FileRowProps {
  readonly file: ListedFile;
  readonly isReviewed: boolean;
  readonly cursorMarker: string | false;
  readonly width: number;
}

/** Width of the cursor marker, the change kind and the marker of an unplanned file or changed test. */
const MARKERS_WIDTH = 5;

// Styled in a transform, like `FittedText`, because Ink reparses styled or nested text on every frame.
const FileRow = memo(function FileRow({ file, isReviewed, cursorMarker, width }: FileRowProps): ReactElement {
  const theme = useTheme();
  const kind = CHANGE_KIND_MARKS[file.kind];
  const counts = [...(isReviewed ? [{ ...REVIEWED_LABEL, text: "✓" }] : []), ...getLineCountLabels([file])];
  const maxWidth = width - MARKERS_WIDTH - counts.reduce((sum, { text }) => sum + 1 + text.length, 0);
  const path = escapeFileName(file.path);
  const slash = path.lastIndexOf("/");
  const name = truncateEnd(path.slice(slash + 1), maxWidth);
  const remainingWidth = maxWidth - visibleWidth(name);
  const directory = ` ${truncateDirectoryStart(path.slice(0, slash + 1), remainingWidth - 1)}`.trimEnd();
  const styledName = cursorMarker ? bold(theme.fg("accent", name)) : file.isPlanned ? name : theme.fg("warning", name);
  const mark = file.isPlanned ? file.verificationRole && "*" : "!";
  const styled = [
    cursorMarker ? theme.fg("accent", cursorMarker) : " ",
    theme.fg(kind.tone, kind.text) + (mark ? theme.fg("warning", mark) : " "),
    styledName + theme.fg("dim", padToWidth(directory, remainingWidth)),
    ...counts.map(({ text, tone }) => theme.fg(tone, text)),
  ].join(" ");
  return <Transform transform={() => styled}>{stripStyles(styled)}</Transform>;
});
