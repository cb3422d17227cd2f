import { Box } from "ink";
import type { ReactElement } from "react";
import type { TerminalSize } from "../base/text-layout.ts";
import { type RenderContextProps, RenderContextProvider } from "./render-context.tsx";

/** Rows that a full screen uses outside its body: the title, two rules and the hints. */
export const FRAME_ROWS = 4;

/** Rows used by Pi's footer and by its activity line above a dialog. */
const PI_RESERVED_ROWS = 5;
const MIN_DIALOG_ROWS = 6;

export function Frame({ renderContext, children }: RenderContextProps): ReactElement {
  return (
    <RenderContextProvider renderContext={renderContext}>
      <Box flexDirection="column" width={renderContext.size.columns} height={renderContext.size.rows}>
        {children}
      </Box>
    </RenderContextProvider>
  );
}

/** Root element of a view below the transcript. Its height equals the height of `children`. */
export function InlineFrame({ renderContext, children }: RenderContextProps): ReactElement {
  return (
    <RenderContextProvider renderContext={renderContext}>
      <Box flexDirection="column" width={renderContext.size.columns}>
        {children}
      </Box>
    </RenderContextProvider>
  );
}

/** Returns the maximum height of an inline dialog. A tall terminal keeps 25% of its rows for the transcript. */
export function getMaxDialogRows({ rows }: TerminalSize): number {
  return Math.max(MIN_DIALOG_ROWS, Math.min(rows - PI_RESERVED_ROWS, Math.ceil(rows * 0.75)));
}
