import type { Label } from "../../core/report/labels.ts";
import { createHelpPage, createPage } from "../pager/page.ts";
import { type MatchTarget, Search, type SearchScope } from "../pager/search.ts";
import { createProsePattern } from "../pager/search-patterns.ts";
import type { Viewport } from "../pager/viewport.ts";
import { moveToAdjacentChange } from "./cursor.ts";
import { getReviewKeys } from "./keys.ts";
import { layOutReview } from "./layout.ts";
import { createDetailsBlocks } from "./panel-layout.ts";
import { READING_MODE, type ReviewState, type ReviewUpdate } from "./state.ts";

const FIRST_VERSION_NOTE: Label = { text: "No earlier version to compare with.", tone: "muted" };
const SEARCH_ENDED_NOTE: Label = { text: "Search ended. Enter now approves.", tone: "warning" };

/** Applies `move` to the visible pager. Scrolling the plan ends a search and cancels the fresh-context confirmation. */
export function applyScroll(state: ReviewState, move: (viewport: Viewport) => Viewport): ReviewUpdate {
  const { mode, viewport, search } = state;
  if (mode.kind === "page") return { mode: { ...mode, viewport: move(mode.viewport) } };
  return {
    viewport: move(viewport),
    search: undefined,
    note: search && SEARCH_ENDED_NOTE,
    mode: mode.kind === "confirmingFresh" ? READING_MODE : mode,
  };
}

export function toggleChanges({ content, showChanges }: ReviewState): ReviewUpdate {
  return content.analysis.revision ? { showChanges: !showChanges } : { note: FIRST_VERSION_NOTE };
}

export function jumpToChange(state: ReviewState, direction: 1 | -1): ReviewUpdate {
  if (!state.content.analysis.revision) return { note: FIRST_VERSION_NOTE };
  const { viewport } = layOutReview({ ...state, showChanges: true }, state);
  return { showChanges: true, viewport, ...moveToAdjacentChange(viewport, direction) };
}

const PLAN_SEARCH_SCOPE: SearchScope = {
  noun: "block",
  createPattern: createProsePattern,
  getText: ({ block }) => (block.kind === "item" ? `${block.marker} ${block.text}` : block.text),
};

export function startSearch(state: ReviewState, query: string): ReviewUpdate {
  const search = query ? new Search(query, PLAN_SEARCH_SCOPE) : undefined;
  return { search, ...jumpToMatch({ ...state, search }, "first") };
}

export function jumpToMatch({ search, viewport }: ReviewState, target: MatchTarget): ReviewUpdate {
  if (!search) return {};
  const moved = search.moveToMatch(target, viewport);
  return { viewport: moved, note: search.getStatusLabel(moved) };
}

export function openHelpPage(state: ReviewState): ReviewUpdate {
  return { mode: { kind: "page", ...createHelpPage(getReviewKeys(state), state) } };
}

export function openDetailsPage(state: ReviewState): ReviewUpdate {
  return { mode: { kind: "page", ...createPage("Before you approve", createDetailsBlocks(state.content), state) } };
}
