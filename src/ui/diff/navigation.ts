import { createHelpPage } from "../pager/page.ts";
import { Search, type SearchScope } from "../pager/search.ts";
import { createCodePattern } from "../pager/search-patterns.ts";
import type { ScrollAction, Viewport } from "../pager/viewport.ts";
import { type Direction, getFileAtCursor, moveToAdjacentChange, moveToAdjacentFile, moveToFile } from "./cursor.ts";
import { getItemAtCursor } from "./findings/items.ts";
import type { DiffAction } from "./keys.ts";
import type { DiffEntry } from "./listing.ts";
import { type DiffInputs, type DiffState, getSectionKeys } from "./state.ts";

type StateUpdate = Partial<DiffInputs>;

const createNoteUpdate = (text: string): StateUpdate => ({ note: { text, tone: "muted" } });
const createMoveUpdate = (viewport: Viewport | undefined, noun: string, direction: Direction): StateUpdate =>
  viewport ? { viewport } : createNoteUpdate(`No ${noun} ${direction > 0 ? "below" : "above"}.`);

/** Handlers of the actions that only update the view state. */
export const NAVIGATION_HANDLERS = {
  up: (state) => applyScroll(state, "up"),
  down: (state) => applyScroll(state, "down"),
  pageUp: (state) => applyScroll(state, "pageUp"),
  pageDown: (state) => applyScroll(state, "pageDown"),
  top: (state) => applyScroll(state, "top"),
  bottom: (state) => applyScroll(state, "bottom"),
  nextLine: ({ viewport }) => ({ viewport: viewport.moveByBlock(1) }),
  previousLine: ({ viewport }) => ({ viewport: viewport.moveByBlock(-1) }),
  nextChange: (state) => jumpToChange(state, 1),
  previousChange: (state) => jumpToChange(state, -1),
  nextFile: (state) => jumpToFile(state, 1),
  previousFile: (state) => jumpToFile(state, -1),
  nextMatch: ({ search, viewport }) => ({ viewport: search?.moveToMatch("next", viewport) ?? viewport }),
  previousMatch: ({ search, viewport }) => ({ viewport: search?.moveToMatch("previous", viewport) ?? viewport }),
  endSearch: () => ({ search: undefined }),
  list: () => ({ mode: "list" }),
  help: (state) => ({ help: createHelpPage(getSectionKeys(state), state) }),
  back: () => ({ mode: "reading", help: undefined }),
} satisfies Partial<Record<DiffAction, (state: DiffState) => StateUpdate>>;

export function isNavigationAction(action: DiffAction): action is keyof typeof NAVIGATION_HANDLERS {
  return action in NAVIGATION_HANDLERS;
}

function applyScroll(state: DiffState, action: ScrollAction): StateUpdate {
  const { mode, help, viewport, listing } = state;
  if (help) return { help: { ...help, viewport: help.viewport.scroll(action) } };
  if (mode !== "list") return { viewport: viewport.scroll(action) };
  const [page, fileCount] = [viewport.height, (listing.items ?? listing.files).length];
  const offsets = { up: -1, down: 1, pageUp: -page, pageDown: page, top: -fileCount, bottom: fileCount };
  return scrollByLines(state, offsets[action]);
}

export function scrollByLines({ mode, help, viewport, listing }: DiffState, lines: number): StateUpdate {
  if (help) return { help: { ...help, viewport: help.viewport.scrollBy(lines) } };
  if (mode !== "list") return { viewport: viewport.scrollBy(lines) };
  const index = ((getItemAtCursor(listing, viewport) ?? getFileAtCursor(listing, viewport))?.index ?? 0) + lines;
  const files = listing.items ?? listing.files;
  const file = files[Math.max(0, Math.min(index, files.length - 1))];
  return { viewport: moveToFile(viewport, file) ?? viewport };
}

function jumpToFile({ listing, viewport }: DiffState, direction: Direction): StateUpdate {
  return createMoveUpdate(
    moveToAdjacentFile(listing, viewport, direction),
    listing.items ? "finding" : "file",
    direction,
  );
}

function jumpToChange({ listing, viewport }: DiffState, direction: Direction): StateUpdate {
  return createMoveUpdate(moveToAdjacentChange(listing, viewport, direction), "change", direction);
}

/** Searches code lines, file names and findings, but not headings or notes. */
const DIFF_SEARCH_SCOPE: SearchScope = {
  noun: "line",
  createPattern: createCodePattern,
  getText: (displayBlock) =>
    ["line", "file", "item", "message"].includes((displayBlock as DiffEntry).role) ? displayBlock.block.text : "",
};

export function startSearch({ viewport }: DiffState, query: string): StateUpdate {
  const search = query ? new Search(query, DIFF_SEARCH_SCOPE) : undefined;
  return { search, mode: "reading", viewport: search?.moveToMatch("first", viewport) ?? viewport };
}
