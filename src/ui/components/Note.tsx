import { Box } from "ink";
import type { ReactElement } from "react";
import type { Label } from "../../core/report/labels.ts";
import { formatSingleLine } from "../../core/text.ts";
import { type TerminalSize, wrapText } from "../base/text-layout.ts";
import { useTerminalSize } from "./render-context.tsx";
import { Styled } from "./Styled.tsx";

function wrapNote({ text }: Label, { columns, rows }: TerminalSize): string[] {
  return wrapText(formatSingleLine(text), columns - 2).slice(0, Math.max(2, Math.floor(rows / 2)));
}

export function getNoteHeight(note: Label | undefined, size: TerminalSize): number {
  return note ? wrapNote(note, size).length : 0;
}

export function Note({ note }: { readonly note: Label | undefined }): ReactElement | null {
  const size = useTerminalSize();
  if (!note) return null;
  return (
    <Box flexShrink={0} paddingX={1}>
      <Styled color={note.tone}>{wrapNote(note, size).join("\n")}</Styled>
    </Box>
  );
}
