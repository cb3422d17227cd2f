import { visibleWidth } from "@earendil-works/pi-tui";
import type { Label } from "../../../core/report/labels.ts";
import { escapeInvisibleCharacters, formatSingleLine } from "../../../core/text.ts";
import { truncateEnd } from "../../../terminal-text.ts";
import { wrapText } from "../../base/text-layout.ts";

/** A label and its text. `text` is rendered verbatim, including line breaks. */
export interface Definition {
  readonly label: Label;
  readonly text: string;
  /** Appended to the last line of `text`, truncated to the remaining width. */
  readonly suffix?: string;
}

export interface DefinitionRow {
  readonly label?: Label;
  readonly text: string;
  readonly suffix?: string;
}

export interface DefinitionListLayout {
  readonly labelWidth: number;
  readonly rows: readonly DefinitionRow[];
  /** If true, rows were omitted, and the caller must make the full text available elsewhere. */
  readonly isTruncated: boolean;
}

/** Lays out `groups` in at most `height` rows, divided evenly among the groups and then among their definitions. */
export function layOutDefinitions(
  groups: readonly (readonly Definition[])[],
  columns: number,
  height: number,
): DefinitionListLayout {
  const labelWidth = Math.max(0, ...groups.flat().map(({ label }) => visibleWidth(label.text))) + 2;
  const width = columns - labelWidth - 2;
  const wrappedGroups = groups.map((definitions) => definitions.map((definition) => wrapDefinition(definition, width)));
  const rows = allocateEvenly(wrappedGroups, (group) => group.flat().length, height).flatMap(([group, groupHeight]) =>
    allocateEvenly(group, ({ length }) => length, groupHeight).flatMap(([definition, rowCount]) =>
      truncateRows(definition, rowCount, width),
    ),
  );
  return { labelWidth, rows, isTruncated: rows.length < wrappedGroups.flat(2).length };
}

function wrapDefinition({ label, text, suffix }: Definition, width: number): DefinitionRow[] {
  const lines = wrapText(escapeInvisibleCharacters(text).replaceAll("\t", "    "), width);
  return lines.map((line, row) => {
    const maxWidth = row === lines.length - 1 ? width - visibleWidth(line) : 0;
    return {
      label: row === 0 ? label : undefined,
      text: line,
      suffix: suffix && maxWidth > 8 ? truncateEnd(` · ${formatSingleLine(suffix)}`, maxWidth) : undefined,
    };
  });
}

function truncateRows(rows: readonly DefinitionRow[], rowCount: number, width: number): readonly DefinitionRow[] {
  const last = rows[rowCount - 1];
  if (!last || rowCount === rows.length) return rows.slice(0, rowCount);
  return [...rows.slice(0, rowCount - 1), { ...last, text: truncateEnd(`${last.text} …`, width) }];
}

/** Distributes `total` among `items` round-robin, up to `getDemand(item)` for each. */
function allocateEvenly<T>(items: readonly T[], getDemand: (item: T) => number, total: number): [T, number][] {
  const allocations = items.map((item) => ({ item, demand: getDemand(item), share: 0 }));
  let remaining = total;
  while (remaining > 0 && allocations.some(({ demand, share }) => share < demand)) {
    for (const allocation of allocations.filter(({ demand, share }) => share < demand).slice(0, remaining)) {
      allocation.share++;
      remaining--;
    }
  }
  return allocations.map(({ item, share }) => [item, share]);
}
