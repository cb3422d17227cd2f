import type { Label } from "../../core/report/labels.ts";
import type { DiffScreenOptions } from "../../core/screens/diff.ts";
import type { LineComment } from "../../core/state/state.ts";
import type { RenderContext } from "../base/view.ts";
import { FRAME_ROWS } from "../components/Frame.tsx";
import { type KeyTable, omitActions } from "../components/keys.ts";
import { getNoteHeight } from "../components/Note.tsx";
import { getTextInputHeight } from "../components/text-input/TextInput.tsx";
import type { TextInputState } from "../components/text-input/text-prompts.ts";
import { type Page, resizePage } from "../pager/page.ts";
import { SCROLL_KEYS } from "../pager/scroll-keys.ts";
import type { Search } from "../pager/search.ts";
import { Viewport } from "../pager/viewport.ts";
import type { AnnotatedListing } from "./comments.ts";
import { getItemAtCursor } from "./findings/items.ts";
import type { DiffTheme } from "./highlighter.ts";
import {
  type DiffAction,
  FINDINGS_KEYS,
  getKeysForMode,
  getReadingKeys,
  OPEN_FINDING_KEYS,
  UNTESTED_KEYS,
} from "./keys.ts";
import { DiffLayoutCache } from "./layout-cache.ts";

export interface DiffInputs extends RenderContext, Pick<DiffScreenOptions, "title" | "sections" | "afterStep"> {
  readonly diffTheme: DiffTheme;
  readonly section: number;
  readonly listing: AnnotatedListing;
  /** The unsent comments of all sections. */
  readonly comments: readonly LineComment[];
  /** The `diffHash` of each file that is marked as reviewed, in any section. */
  readonly reviewed: ReadonlySet<string | undefined>;
  readonly canUndoRevert: boolean;
  readonly mode: "reading" | "list";
  readonly search?: Search;
  readonly textInput?: TextInputState;
  /** Feedback for the last key. The next key clears it. */
  readonly note?: Label;
  /** The key guard's warning, which takes precedence over `note`. */
  readonly warning?: Label;
  readonly viewport?: Viewport;
  readonly help?: Page;
}

export interface DiffState extends DiffInputs {
  readonly viewport: Viewport;
  /** 0 on a narrow terminal, where `f` shows the file list instead of the diff. */
  readonly sidebarWidth: number;
}

const MIN_COLUMNS_FOR_SIDEBAR = 100;
/** Width of the cursor marker, a space, and either the divider or one column of right padding. */
const MARGINS_WIDTH = 3;

export function layOutDiff(inputs: DiffInputs): DiffState {
  const { size, theme, diffTheme, listing, search, textInput, viewport: previous } = inputs;
  const sidebarWidth = size.columns >= MIN_COLUMNS_FOR_SIDEBAR ? Math.min(48, Math.floor(size.columns * 0.27)) : 0;
  const footerHeight = textInput
    ? getTextInputHeight(textInput.draft, size)
    : getNoteHeight(inputs.warning ?? inputs.note, size);
  const height = Math.max(1, size.rows - FRAME_ROWS - footerHeight);

  const width = Math.max(4, size.columns - sidebarWidth - MARGINS_WIDTH);
  const style = { theme, diffTheme, query: search?.query, width };
  const isCurrent = previous?.layout instanceof DiffLayoutCache && previous.layout.isCurrentFor(listing, style);
  const layout = isCurrent ? previous.layout : new DiffLayoutCache(listing, style);
  const viewport = previous?.withLayout(layout, height) ?? new Viewport(layout, height);
  return { ...inputs, sidebarWidth, viewport, help: inputs.help && resizePage(inputs.help, inputs, height) };
}

export function getSectionKeys({ listing, viewport, afterStep }: DiffState): KeyTable<DiffAction> {
  const untestedKeys = listing.untestedItems ? UNTESTED_KEYS : [];
  if (getItemAtCursor(listing, viewport)?.untested)
    return [...untestedKeys, ...omitActions(FINDINGS_KEYS, "accept"), ...SCROLL_KEYS];
  if (listing.items) return [...FINDINGS_KEYS, ...untestedKeys, ...SCROLL_KEYS];
  const isOnFinding = listing.entries[viewport.cursorPosition.blockIndex]?.item !== undefined;
  return [...(isOnFinding ? OPEN_FINDING_KEYS : []), ...untestedKeys, ...getReadingKeys(afterStep !== undefined)];
}

export function getActiveDiffKeys(state: DiffState): KeyTable<DiffAction> {
  const { mode, help, search } = state;
  return getKeysForMode(help ? "help" : mode === "reading" && search ? "searching" : mode, getSectionKeys(state));
}
