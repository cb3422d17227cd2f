import { createLabel, type Label } from "../../core/report/labels.ts";
import type { Viewport } from "./viewport.ts";

/** Returns a label such as "↕ top" or "↕ 40%", or none if the whole document is visible. */
export function getScrollLabels({ scrollIndicator }: Pick<Viewport, "scrollIndicator">): Label[] {
  return scrollIndicator === "all" ? [] : [createLabel(`↕ ${scrollIndicator}`, "muted")];
}
