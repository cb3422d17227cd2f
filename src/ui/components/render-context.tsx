import { createContext, type ReactElement, type ReactNode, use, useMemo } from "react";
import type { TerminalSize } from "../base/text-layout.ts";
import { PLAIN_THEME, type Theme } from "../base/theme.ts";
import type { RenderContext } from "../base/view.ts";

export const ThemeContext = createContext<Theme>(PLAIN_THEME);
const SizeContext = createContext<TerminalSize>({ columns: 80, rows: 24 });

export const useTheme = (): Theme => use(ThemeContext);
export const useTerminalSize = (): TerminalSize => use(SizeContext);

export interface RenderContextProps {
  readonly renderContext: RenderContext;
  readonly children: ReactNode;
}

export function RenderContextProvider({ renderContext, children }: RenderContextProps): ReactElement {
  const { columns, rows } = renderContext.size;
  const size = useMemo(() => ({ columns, rows }), [columns, rows]);
  return (
    <ThemeContext value={renderContext.theme}>
      <SizeContext value={size}>{children}</SizeContext>
    </ThemeContext>
  );
}
