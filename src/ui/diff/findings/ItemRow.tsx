import { Transform } from "ink";
import type { ReactElement } from "react";
import type { ReviewItem } from "../../../core/report/review-items.ts";
import { formatSingleLine } from "../../../core/text.ts";
import { truncateEnd } from "../../../terminal-text.ts";
import { bold, stripStyles } from "../../base/theme.ts";
import { useTheme } from "../../components/render-context.tsx";
import { getItemMark } from "./item-rows.ts";

interface ItemRowProps {
  readonly item: ReviewItem;
  readonly cursorMarker: string | false;
  readonly width: number;
}

/** A finding or a manual check in the sidebar. */
export function ItemRow({ item, cursorMarker, width }: ItemRowProps): ReactElement {
  const theme = useTheme();
  const mark = getItemMark(item);
  const subject = truncateEnd(formatSingleLine(item.subject), width - "❯ ! ".length);
  const styled = [
    theme.fg("accent", cursorMarker || " "),
    theme.fg(mark.tone, mark.text),
    cursorMarker ? bold(theme.fg("accent", subject)) : subject,
  ].join(" ");
  return <Transform transform={() => styled}>{stripStyles(styled)}</Transform>;
}
