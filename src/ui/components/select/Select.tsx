import { Box } from "ink";
import type { ReactElement } from "react";
import { Styled } from "../Styled.tsx";
import { getTopRowIndex, type Selection, type SelectWindow } from "./reducer.ts";
import { getSelectMarginWidth, type SelectRow } from "./rows.ts";

interface SelectProps {
  readonly window: SelectWindow;
  readonly selection: Selection;
  readonly multiple: boolean;
}

export function Select({ window, selection, multiple }: SelectProps): ReactElement {
  const top = getTopRowIndex(selection, window);
  const visibleRows = window.rows.slice(top, top + window.height).map((row, offset) => ({ row, index: top + offset }));
  return (
    <Box flexDirection="column" flexShrink={0}>
      {visibleRows.map(({ row, index }) => (
        <Box key={index} height={1} paddingLeft={1}>
          {row.kind === "prompt" ? (
            <Styled bold>{row.text}</Styled>
          ) : (
            <ChoiceRow row={row} selection={selection} multiple={multiple} />
          )}
        </Box>
      ))}
    </Box>
  );
}

type ChoiceRowProps = Omit<SelectProps, "window"> & { readonly row: SelectRow };

function ChoiceRow({ row, selection, multiple }: ChoiceRowProps): ReactElement {
  const isFocused = row.choiceIndex === selection.focusedIndex;
  const isChecked = selection.checked.includes(row.choiceIndex);
  const cursorMarker = isFocused ? "❯" : isChecked && !multiple ? "✓" : " ";
  const checkbox = isChecked ? " [x]" : " [ ]";
  const color = isFocused ? "accent" : undefined;
  return (
    <>
      <Box width={getSelectMarginWidth(multiple) - 1} flexShrink={0}>
        {row.isFirstRow && (
          <Styled
            color={color ?? "muted"}
          >{`${cursorMarker} ${row.choiceIndex + 1}.${multiple ? checkbox : ""}`}</Styled>
        )}
      </Box>
      <Styled color={row.kind === "description" ? "muted" : color} bold={isFocused && row.kind === "label"}>
        {row.text}
      </Styled>
    </>
  );
}
