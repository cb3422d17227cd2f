import { isKeyRelease } from "@earendil-works/pi-tui";
import { createStore, type StoreApi } from "zustand/vanilla";
import { compareBlocks, createDisplayBlocks, type DisplayBlock } from "../../core/document/block-diff.ts";
import { parseBlocks } from "../../core/document/blocks.ts";
import { anchorComments } from "../../core/document/comments.ts";
import { formatPlanHistory } from "../../core/report/dashboard.ts";
import { createLabel, type Label } from "../../core/report/labels.ts";
import { formatBuildReadError, type PersistedBuildEntry } from "../../core/report/persisted-builds.ts";
import { type CatalogEntry, isSavedPlan } from "../../core/report/plan-catalog.ts";
import { findBaseVersion } from "../../core/state/revision.ts";
import { getAllPlans, getLatestVersion, type Plan, type State } from "../../core/state/state.ts";
import type { ReadonlyStore } from "../../core/state/store.ts";
import { TypingGuard } from "../../core/typing-guard.ts";
import type { RenderContext, View } from "../base/view.ts";
import { FRAME_ROWS } from "../components/Frame.tsx";
import { TOO_SOON_WARNING } from "../components/key-guard.ts";
import { findAction, type KeyAction } from "../components/keys.ts";
import { createVerbatimBlocks } from "../pager/display-blocks.ts";
import { LayoutCache } from "../pager/layout-cache.ts";
import { getPagerTextWidth } from "../pager/Pager.tsx";
import { SCROLL_KEYS } from "../pager/scroll-keys.ts";
import { type ScrollAction, Viewport } from "../pager/viewport.ts";
import { DASHBOARD_KEYS } from "./keys.ts";

export interface DashboardOptions extends RenderContext {
  readonly plans: ReadonlyStore<State>;
  readonly root: string;
  /** Sorted newest first. */
  readonly catalog: readonly CatalogEntry[];
  readonly startsAt?: "session" | "catalog";
  readonly now: () => number;
  /** Called with the build to adopt or the saved plan to review, if the user chose one. */
  readonly close: (chosen?: CatalogEntry) => void;
}

interface DashboardInputs extends RenderContext {
  /** Sorted newest first. */
  readonly plans: readonly Plan[];
  readonly catalog: readonly CatalogEntry[];
  /** Explains why the last key had no effect. */
  readonly note?: Label;
  /** Index into the concatenation of `plans` and `catalog`. */
  readonly selectedIndex: number;
  /** `undefined` in the list view. In the detail view, 0 is the history and `n` is version `n`. */
  readonly page?: number;
  readonly showChanges: boolean;
}

export interface DashboardState extends DashboardInputs {
  readonly listHeight: number;
  /** Shows the selected plan: as a preview in the list view, or full-screen in the detail view. */
  readonly viewport: Viewport;
}

export class DashboardView implements View<DashboardState> {
  readonly store: StoreApi<DashboardState>;
  readonly dispose: () => void;
  readonly #options: DashboardOptions;
  /** Prevents a repeat of the Enter that opened the dashboard from adopting a build. */
  readonly #typingGuard: TypingGuard;
  readonly #historyCache = new WeakMap<Plan, readonly DisplayBlock[]>();

  constructor(options: DashboardOptions) {
    const { plans, catalog, startsAt, size, theme } = options;
    const listPlans = (state: State): Plan[] => getAllPlans(state).toReversed();
    const sessionPlans = listPlans(plans.getState());
    const selectedIndex = startsAt === "catalog" && catalog.length > 0 ? sessionPlans.length : 0;
    this.#options = options;
    this.#typingGuard = new TypingGuard(options.now);
    this.store = createStore(() =>
      this.#layOut({ size, theme, plans: sessionPlans, catalog, selectedIndex, showChanges: true }),
    );
    this.dispose = plans.subscribe((state) => this.#syncState(listPlans(state)));
  }

  setRenderContext(renderContext: RenderContext): void {
    this.#setState(renderContext);
  }

  handleWheel(lines: number): void {
    const { page, selectedIndex, viewport } = this.store.getState();
    if (page === undefined) this.#selectItem(selectedIndex + Math.sign(lines));
    else this.store.setState({ viewport: viewport.scrollBy(lines) });
  }

  handleKey(data: string): void {
    if (isKeyRelease(data)) return;
    if (this.store.getState().note) this.store.setState({ note: undefined });
    const scroll = findAction(SCROLL_KEYS, data);
    const action = findAction(DASHBOARD_KEYS, data);
    if (scroll) this.#scroll(scroll);
    else if (action) this.#handlers[action](this.store.getState());
  }

  #scroll(action: ScrollAction): void {
    const { page, selectedIndex, listHeight, viewport } = this.store.getState();
    const offsets = { up: -1, down: 1, pageUp: -listHeight, pageDown: listHeight, top: -Infinity, bottom: Infinity };
    if (page === undefined) this.#selectItem(selectedIndex + offsets[action]);
    else this.store.setState({ viewport: viewport.scroll(action) });
  }

  #selectItem(index: number): void {
    const { plans, catalog } = this.store.getState();
    this.#setState({ selectedIndex: Math.max(0, Math.min(index, plans.length + catalog.length - 1)) });
  }

  /** Replaces `plans`, keeping the same item selected when a new plan is prepended. */
  #syncState(plans: readonly Plan[]): void {
    const previous = this.store.getState();
    const selectedIndex = getSelectedCatalogEntry(previous)
      ? previous.selectedIndex - previous.plans.length + plans.length
      : plans.findIndex(({ id }) => id === previous.plans[previous.selectedIndex]?.id);
    this.#setState(selectedIndex < 0 ? { plans, selectedIndex: 0, page: undefined } : { plans, selectedIndex });
  }

  readonly #handlers: Readonly<Record<KeyAction<typeof DASHBOARD_KEYS>, (state: DashboardState) => void>> = {
    open: (state) => {
      const item = state.page === undefined && getSelectedCatalogEntry(state);
      if (item) this.#chooseEntry(item);
      else this.#goToPage(state.page ?? 0);
    },
    nextPage: ({ page = -1 }) => this.#goToPage(page + 1),
    previousPage: ({ page }) => page !== undefined && this.#goToPage(page - 1),
    changes: ({ showChanges }) => this.#setState({ showChanges: !showChanges }),
    back: ({ page }) => (page === undefined ? this.#options.close() : this.#setState({ page: undefined })),
    close: () => this.#options.close(),
  };

  #chooseEntry(item: CatalogEntry): void {
    const note = isSavedPlan(item)
      ? undefined
      : (getAdoptionWarning(item) ?? (this.#typingGuard.acceptKey() ? undefined : TOO_SOON_WARNING));
    if (note) this.store.setState({ note });
    else this.#options.close(item);
  }

  #goToPage(page: number): void {
    const plan = getSelectedPlan(this.store.getState());
    if (!plan) return;
    const pageCount = plan.versions.length + 1;
    this.#setState({ page: (page + pageCount) % pageCount });
  }

  #setState(change: Partial<DashboardInputs>): void {
    this.store.setState(this.#layOut({ ...this.store.getState(), ...change }, this.store.getState()), true);
  }

  #layOut(inputs: DashboardInputs, previous?: DashboardState): DashboardState {
    const { size, theme, page, showChanges } = inputs;
    const listHeight = page === undefined ? getListHeight(inputs) : 0;
    // Subtract one row for the rule below the list, or for the tabs of the detail view.
    const height = Math.max(1, size.rows - FRAME_ROWS - listHeight - 1);
    const plan = getSelectedPlan(inputs);
    const previousPlan = previous && getSelectedPlan(previous);
    const isSameEntry = previous && getSelectedCatalogEntry(previous) === getSelectedCatalogEntry(inputs);
    const isSameItem = isSameEntry && previousPlan?.id === plan?.id;
    const isSamePage = isSameItem && previous.page === page && previous.showChanges === showChanges;
    const isUnchanged = isSamePage && plan && previousPlan === plan;
    const displayBlocks = isUnchanged ? previous.viewport.layout.displayBlocks : this.#getDisplayBlocks(inputs);
    const version = page ? plan?.versions[page - 1] : undefined;
    const options = {
      displayBlocks,
      theme,
      width: getPagerTextWidth(size.columns),
      comments: version && anchorComments(version.comments, version.document.blocks),
    };
    if (previous?.viewport.layout.displayBlocks === displayBlocks && isSamePage) {
      const layout = previous.viewport.layout.withOptions(options);
      return { ...inputs, listHeight, viewport: previous.viewport.withLayout(layout, height) };
    }
    // Keep the scroll position when a running build updates the displayed history.
    const blockIndex = isSamePage ? Math.min(previous.viewport.top.blockIndex, displayBlocks.length - 1) : 0;
    return { ...inputs, listHeight, viewport: new Viewport(new LayoutCache(options), height, { blockIndex, row: 0 }) };
  }

  #getDisplayBlocks(inputs: DashboardInputs): readonly DisplayBlock[] {
    const { page, showChanges } = inputs;
    const plan = getSelectedPlan(inputs);
    if (!plan) return createCatalogEntryBlocks(getSelectedCatalogEntry(inputs));
    const version = page ? plan.versions[page - 1] : undefined;
    if (version) {
      const { blocks } = version.document;
      const base = showChanges ? findBaseVersion(plan, version) : undefined;
      return base ? compareBlocks(base.document.blocks, blocks).displayBlocks : createDisplayBlocks(blocks);
    }
    const history = this.#historyCache.getOrInsertComputed(plan, () =>
      createDisplayBlocks(parseBlocks(formatPlanHistory(plan, this.#options.root))),
    );
    const latest = page === 0 ? getLatestVersion(plan) : undefined;
    if (!latest) return history;
    const separator = parseBlocks("---").map((rule) => ({ ...rule, hasBlankLineBefore: true }));
    return [...history, ...createDisplayBlocks([...separator, ...latest.document.blocks])];
  }
}

export function getSelectedCatalogEntry({ plans, catalog, selectedIndex }: DashboardInputs): CatalogEntry | undefined {
  return catalog[selectedIndex - plans.length];
}

export function getSelectedPlan(inputs: DashboardInputs): Plan | undefined {
  const item = getSelectedCatalogEntry(inputs);
  return item && !isSavedPlan(item) ? item.plan : inputs.plans[inputs.selectedIndex];
}

function getListHeight({ plans, catalog, size }: DashboardInputs): number {
  return Math.max(1, Math.min(plans.length + catalog.length, Math.floor(size.rows / 3)));
}

function getAdoptionWarning({ problem, ownerPid }: PersistedBuildEntry): Label | undefined {
  if (problem) return createLabel("Cannot adopt an unreadable build.", "warning");
  return ownerPid ? createLabel(`Close Pi process ${ownerPid} to adopt it.`, "warning") : undefined;
}

/** Returns the preview of a saved plan or an unreadable build, neither of which has a history. */
function createCatalogEntryBlocks(item: CatalogEntry | undefined): DisplayBlock[] {
  if (item && isSavedPlan(item))
    return [...createVerbatimBlocks(item.file), ...createDisplayBlocks(item.document.blocks)];
  return item?.problem ? createVerbatimBlocks(formatBuildReadError(item.problem, item.title, item.directory)) : [];
}
