import { type DiffScreenOptions, type DiffSection, isFindingsSection } from "../../core/screens/diff.ts";
import type { Diff } from "../../core/state/changes.ts";
import { formatSingleLine, getErrorMessage } from "../../core/text.ts";
import { createFindingsListing, createFindingsPreface } from "./findings/listing.ts";
import { markUntestedLines } from "./findings/untested-lines.ts";
import { createDiffEntry, createDiffListing, type DiffEntry, type DiffListing } from "./listing.ts";

function formatSectionName({ label, step }: DiffSection): string {
  return formatSingleLine(step === undefined ? label : `Step ${step}: ${label}`);
}

function createPlaceholderListing(section: DiffSection | undefined, message: DiffEntry): DiffListing {
  return {
    entries: section ? [createDiffEntry("heading", formatSectionName(section)), message] : [message],
    files: [],
    coverageWarnings: [],
    summaryLabels: [],
  };
}

export class SectionListingCache {
  readonly #options: DiffScreenOptions;
  readonly #onLoad: (index: number, listing: DiffListing) => void;
  readonly #listings = new Map<number, DiffListing>();

  constructor(options: DiffScreenOptions, onLoad: (index: number, listing: DiffListing) => void) {
    this.#options = options;
    this.#onLoad = onLoad;
  }

  /** Returns the cached listing of section `index`. On a miss, starts loading it and returns a placeholder. */
  get(index: number): DiffListing {
    const section = this.#options.sections[index];
    if (!section) return createPlaceholderListing(section, createDiffEntry("note", "This build has no diff to show."));
    if (isFindingsSection(section)) return createFindingsListing(section.getReview());
    const cached = this.#listings.get(index);
    if (cached) return cached;
    const placeholder = createPlaceholderListing(section, createDiffEntry("note", "Loading the diff…"));
    this.#listings.set(index, placeholder);
    void this.#loadListing(section).then(
      (listing) => {
        if (this.#listings.get(index) !== placeholder) return;
        this.#listings.set(index, listing);
        this.#onLoad(index, listing);
      },
      (error) => {
        if (this.#listings.get(index) !== placeholder) return;
        this.#listings.delete(index);
        const message = `Could not load the diff: ${formatSingleLine(getErrorMessage(error))}`;
        this.#onLoad(index, createPlaceholderListing(section, createDiffEntry("warning", message)));
      },
    );
    return placeholder;
  }

  /** Caches `diff` for section `index` after an edit, and invalidates all other sections. */
  replace(index: number, diff: Diff): void {
    const section = this.#options.sections[index];
    this.#listings.clear();
    if (section && !isFindingsSection(section)) this.#listings.set(index, this.#createListing(section, diff));
  }

  clear(): void {
    this.#listings.clear();
  }

  async #loadListing(section: DiffSection): Promise<DiffListing> {
    return this.#createListing(section, await section.load());
  }

  #createListing(section: DiffSection, diff: Diff): DiffListing {
    const [first, second] = this.#options.sections;
    const review = isFindingsSection(first) ? first.getReview() : undefined;
    const preface = section === second && review ? createFindingsPreface(review) : [];
    const listing = createDiffListing(
      formatSectionName(section),
      diff,
      (path) => this.#options.isPlanned(path),
      preface,
    );
    return markUntestedLines(listing, review?.items ?? []);
  }
}
