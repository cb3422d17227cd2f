import { createDisplayBlocks, type DisplayBlock } from "../../core/document/block-diff.ts";
import { parseBlocks } from "../../core/document/blocks.ts";
import type { RenderContext } from "../base/view.ts";
import { formatKeyTableMarkdown, type KeyHint, type KeyTable } from "../components/keys.ts";
import { LayoutCache } from "./layout-cache.ts";
import { getPagerTextWidth } from "./Pager.tsx";
import { SCROLL_KEYS } from "./scroll-keys.ts";
import { type ScrollAction, Viewport } from "./viewport.ts";

/** Scrollable text, such as the help, that temporarily replaces a screen's body. */
export interface Page {
  readonly caption: string;
  readonly viewport: Viewport;
}

export const HELP_KEY = { action: "help", keys: ["?"], hint: "keys", help: "Show all keys" } as const;

export const PAGE_HINTS: readonly KeyHint[] = [
  ["↑↓", "scroll"],
  ["Esc", "back"],
];

/** Returns the bindings of a page: the scroll keys, and every other key of `screenKeys` mapped to `back`. */
export function getPageKeys(screenKeys: KeyTable): KeyTable<ScrollAction | "back"> {
  return [...SCROLL_KEYS, ...screenKeys.map((binding) => ({ ...binding, action: "back", kind: "move" }) as const)];
}

/** Creates a page of height 1. Call `resizePage` to set its height. */
export function createPage(caption: string, displayBlocks: readonly DisplayBlock[], context: RenderContext): Page {
  const options = { displayBlocks, theme: context.theme, width: getPagerTextWidth(context.size.columns) };
  return { caption, viewport: new Viewport(new LayoutCache(options), 1) };
}

export function createHelpPage(keys: KeyTable, renderContext: RenderContext): Page {
  return createPage("Keys", createDisplayBlocks(parseBlocks(formatKeyTableMarkdown(keys))), renderContext);
}

export function resizePage({ caption, viewport }: Page, { size, theme }: RenderContext, height: number): Page {
  const width = getPagerTextWidth(size.columns);
  const layout = viewport.layout.withOptions({ ...viewport.layout.options, theme, width });
  return { caption, viewport: viewport.withLayout(layout, Math.max(1, height)) };
}
