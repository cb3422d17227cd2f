import { type Block, getFullText } from "../blocks.ts";
import { stripCheckbox } from "../checkboxes.ts";
import { parseNumbering } from "../numbering.ts";
import type { Outline, Section } from "../outline.ts";
import { classifyTitle } from "../section-roles.ts";

/** A list item, table row or section that could be a step. */
export interface StepCandidate {
  /** `section` is a numbered heading, a numbered line or a heading with a checkbox. */
  readonly form: "section" | "numbered" | "task" | "bullet" | "row";
  readonly block: number;
  readonly text: string;
  readonly number: number | undefined;
  readonly subNumber?: number;
  /** The word next to a section's number, such as "phase". */
  readonly label?: string;
  readonly parentSection: Section | undefined;
  /** The section that starts at this candidate. */
  readonly ownSection?: Section;
}

/** Returns the candidates in document order, excluding blocks nested in a list item or block quote. */
export function findStepCandidates(blocks: readonly Block[], { sections, sectionByBlock }: Outline): StepCandidate[] {
  const candidates = sections.flatMap((section) => createSectionCandidates(section, blocks[section.block]));
  const taskListItems = findTaskListItems(blocks);
  blocks.forEach((block, index) => {
    const candidate =
      block.depth === 0 && block.quoteDepth === 0 && parseCandidate(block, index, sectionByBlock[index]);
    if (!candidate) return;
    // An item that qualifies as a step in a plain list also qualifies when a sibling has a checkbox.
    const isStepItem =
      candidate.form === "numbered" ||
      (candidate.parentSection?.role === "steps" && candidate.parentSection.hasOwnRole);
    candidates.push(isStepItem && taskListItems.has(index) ? { ...candidate, form: "task" } : candidate);
  });
  return candidates.sort((a, b) => a.block - b.block);
}

/** Returns the block indexes of the items of each top-level bullet list in which at least one item has a checkbox. */
function findTaskListItems(blocks: readonly Block[]): Set<number> {
  const lists: { indexes: number[]; hasCheckbox: boolean }[] = [];
  let previousMarker: string | undefined;
  blocks.forEach((block, index) => {
    if (block.depth > 0) return;
    const bullet = block.kind === "item" && block.marker.length === 1 ? block : undefined;
    if (bullet && bullet.marker !== previousMarker) lists.push({ indexes: [], hasCheckbox: false });
    previousMarker = bullet?.marker;
    const list = lists.at(-1);
    if (!bullet || !list) return;
    list.indexes.push(index);
    list.hasCheckbox ||= bullet.checkbox !== undefined;
  });
  return new Set(lists.flatMap(({ indexes, hasCheckbox }) => (hasCheckbox ? indexes : [])));
}

function createSectionCandidates(ownSection: Section, source: Block | undefined): StepCandidate[] {
  const hasCheckbox = source?.kind === "heading" && stripCheckbox(source.text) !== source.text;
  if (!ownSection.numbering && !hasCheckbox) return [];
  const { number, subNumber, label = "task" } = ownSection.numbering ?? {};
  return [
    {
      form: "section",
      block: ownSection.block,
      text: ownSection.title,
      number,
      subNumber,
      label,
      parentSection: ownSection.parent,
      ownSection,
    },
  ];
}

function parseCandidate(source: Block, block: number, parentSection: Section | undefined): StepCandidate | undefined {
  if (source.kind === "row") {
    const numbering = parseNumbering(source.table[source.row]?.[0] ?? "");
    const text = getFullText(source).replace(/^.*? \| /, "");
    return numbering?.rest === "" ? { form: "row", block, text, number: numbering.number, parentSection } : undefined;
  }
  if (source.kind !== "item") return undefined;

  const isTask = source.checkbox !== undefined;
  const numbering = parseNumbering(getFullText(source));
  // Strip the number from "1. Step 1: Add it" and "- [ ] 1.2 Add it", but not "1. Python 3: upgrade" or "1. 3.12 is".
  const isDelimited = numbering?.rest && (numbering.isPunctuated || (isTask && numbering.subNumber !== undefined));
  const stepNumbering =
    isDelimited && (numbering.label === "" || classifyTitle(numbering.label) === "steps") ? numbering : undefined;
  const text = stepNumbering?.rest ?? getFullText(source);
  if (source.marker.length > 1)
    return { form: "numbered", block, text, number: Number(source.marker.slice(0, -1)), parentSection };
  const form = isTask ? "task" : stepNumbering ? "numbered" : "bullet";
  return { form, block, text, number: stepNumbering?.number, subNumber: stepNumbering?.subNumber, parentSection };
}
