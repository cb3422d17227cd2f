import type { ReactElement } from "react";
import { useStore } from "zustand";
import { getStatusLabels } from "../core/report/labels.ts";
import type { State } from "../core/state/state.ts";
import type { ReadonlyStore } from "../core/state/store.ts";
import type { TurnState } from "../core/state/turn.ts";
import type { Theme } from "./base/theme.ts";
import { Labels } from "./components/Labels.tsx";
import { ThemeContext } from "./components/render-context.tsx";

interface StatusLineProps {
  readonly plans: ReadonlyStore<State>;
  readonly turn: ReadonlyStore<TurnState>;
  readonly theme: Theme;
}

export function StatusLine({ plans, turn, theme }: StatusLineProps): ReactElement {
  return (
    <ThemeContext value={theme}>
      <Labels labels={getStatusLabels(useStore(plans), useStore(turn))} />
    </ThemeContext>
  );
}
