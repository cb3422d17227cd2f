import type { Block } from "../../core/document/blocks.ts";
import { getBlockKey } from "../../core/document/similarity.ts";
import type { Viewport } from "../pager/viewport.ts";

/** Tracks the blocks of the current plan that were displayed completely, across versions and reviews. */
export class SeenBlockTracker {
  #planId?: string;
  #fingerprints = new Set<string>();

  /** Returns the read progress of `blocks`. Resets the tracker if `planId` has changed. */
  trackVersion(planId: string, blocks: readonly Block[]): ReadProgress {
    if (planId !== this.#planId) this.#fingerprints = new Set();
    this.#planId = planId;
    return new ReadProgress(blocks, this.#fingerprints);
  }
}

/** The displayed `rows` of a block, and their `fraction` of its total rows. */
interface SeenRows {
  readonly rows: ReadonlySet<number>;
  readonly fraction: number;
}

const getBlockWeight = (block: Block): number => block.text.length + 1;

/** Tracks how much of one plan version has been displayed, weighted by text length. */
export class ReadProgress {
  readonly #seenFingerprints: Set<string>;
  readonly #seenRows = new Map<Block, SeenRows>();
  readonly #totalWeight: number;
  #seenWeight = 0;

  constructor(blocks: readonly Block[], seenFingerprints: Set<string>) {
    this.#seenFingerprints = seenFingerprints;
    this.#totalWeight = blocks.reduce((sum, block) => sum + getBlockWeight(block), 0);
    const seenBlocks =
      seenFingerprints.size > 0 ? blocks.filter((block) => seenFingerprints.has(getBlockKey(block))) : [];
    this.#addSeenRows(new Map(seenBlocks.map((block) => [block, { rows: new Set(), fraction: 1 }])));
  }

  /** Returns the percentage that remains unseen once `viewport` is displayed, without recording `viewport`. */
  getUnseenPercent(viewport: Viewport): number {
    const unseen = this.#totalWeight - this.#seenWeight - this.#computeAddedWeight(this.#getSeenRows(viewport));
    return unseen < 1e-6 ? 0 : Math.min(99, Math.ceil((100 * unseen) / this.#totalWeight));
  }

  recordViewport(viewport: Viewport): void {
    const seenRows = this.#getSeenRows(viewport);
    this.#addSeenRows(seenRows);
    for (const [block, { fraction }] of seenRows) if (fraction === 1) this.#seenFingerprints.add(getBlockKey(block));
  }

  #addSeenRows(seenRows: ReadonlyMap<Block, SeenRows>): void {
    this.#seenWeight += this.#computeAddedWeight(seenRows);
    for (const [block, rows] of seenRows) this.#seenRows.set(block, rows);
  }

  #computeAddedWeight(seenRows: ReadonlyMap<Block, SeenRows>): number {
    let addedWeight = 0;
    for (const [block, { fraction }] of seenRows)
      addedWeight += (fraction - (this.#seenRows.get(block)?.fraction ?? 0)) * getBlockWeight(block);
    return addedWeight;
  }

  /** For each visible block that is not yet fully seen, returns the union of its recorded and visible rows. */
  #getSeenRows(viewport: Viewport): Map<Block, SeenRows> {
    const seenRows = new Map<Block, SeenRows>();
    for (const [blockIndex, visibleRows] of Map.groupBy(viewport.rows, (row) => row.blockIndex)) {
      const displayBlock = viewport.layout.displayBlocks[blockIndex];
      const previous = displayBlock && this.#seenRows.get(displayBlock.block);
      if (displayBlock?.index === undefined || previous?.fraction === 1) continue;
      const spacerRowCount = viewport.getBlockStart(blockIndex).row;
      const textRows = visibleRows.map(({ row }) => row - spacerRowCount).filter((row) => row >= 0);
      const rows = new Set([...(previous?.rows ?? []), ...textRows]);
      const fraction = Math.min(1, rows.size / (viewport.layout.getRows(blockIndex).length - spacerRowCount));
      seenRows.set(displayBlock.block, { rows, fraction: Math.max(previous?.fraction ?? 0, fraction) });
    }
    return seenRows;
  }
}
