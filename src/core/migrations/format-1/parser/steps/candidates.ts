import type { Block } from "../blocks.ts";
import { type Numbering, parseNumbering } from "./numbering.ts";
import { classifyTitle, type SectionRole, splitTitleWords } from "./section-roles.ts";

/** A part of a plan that starts at a heading, a numbered line or a caption such as "Risks:". */
export interface Section {
  readonly title: string;
  readonly role: SectionRole | undefined;
  readonly level: number;
}

/** A list item, table row or section that could be a step. */
export interface StepCandidate {
  /** `line` is a numbered line in a paragraph, such as "**Step 1:** …". */
  readonly form: "heading" | "line" | "numbered" | "task" | "bullet" | "row";
  readonly block: number;
  readonly text: string;
  readonly number?: number;
  /** The word next to the number, such as "phase". */
  readonly label: string;
  /** The enclosing sections, outermost first, excluding the plan's title. */
  readonly ancestors: readonly Section[];
  /** The caption directly above the candidate or its list. */
  readonly caption: Section | undefined;
  /** The section that starts at this candidate. */
  readonly ownSection?: Section;
  /** True if the previous top-level block is a list item or table row. */
  readonly isAdjacent: boolean;
  /** The blocks up to the next candidate or heading. */
  readonly details: Block[];
}

type CandidateFields = Pick<StepCandidate, "form" | "text" | "number" | "ownSection"> & { readonly label?: string };

const LEVELS = { labelledLine: 7, bareLine: 8, caption: 9 };
const CAPTION = /^(?:\*\*[^*]+\*\*[:：]?|[^.]+[:：])$/;
/** Detects list items that Markdown parsed as text, because only an item numbered 1 can interrupt a paragraph. */
const LIST_MARKER = /^\d+[.)] /;
const MAX_CAPTION = { characters: 60, words: 3 };

export function findStepCandidates(blocks: readonly Block[]): StepCandidate[] {
  const collector = new CandidateCollector(findPlanTitle(blocks));
  for (const [index, block] of blocks.entries()) collector.readBlock(block, index);
  return collector.candidates;
}

/** Returns the plan's title heading. A title such as "Fix the risk score" must not assign a section role. */
function findPlanTitle(blocks: readonly Block[]): Block | undefined {
  const [first, ...others] = blocks.filter((block) => block.kind === "heading");
  if (!first || parseNumbering(first.text)) return undefined;
  const wordCount = splitTitleWords(first.text).length;
  if (classifyTitle(first.text) === "steps" && wordCount <= 2) return undefined;
  const isAboveAllHeadings = others.every((heading) => heading.level > first.level);
  return wordCount > 2 || (isAboveAllHeadings && (first.level === 1 || others.length > 0)) ? first : undefined;
}

class CandidateCollector {
  readonly candidates: StepCandidate[] = [];
  readonly #planTitle: Block | undefined;
  #ancestors: readonly Section[] = [];
  #caption: Section | undefined;
  #details: Block[] = [];
  #inList = false;
  #index = 0;

  constructor(planTitle: Block | undefined) {
    this.#planTitle = planTitle;
  }

  readBlock(block: Block, index: number): void {
    this.#index = index;
    if (block.depth > 0 || block.quoteDepth > 0) {
      this.#details.push(block);
      return;
    }
    if (block.kind === "heading") this.#readHeading(block);
    else if (block.kind === "item") this.#readItem(block);
    else if (block.kind === "row") this.#readRow(block);
    else if (block.kind === "paragraph") this.#readParagraph(block);
    this.#inList = block.kind === "item" || block.kind === "row";
  }

  #readHeading(heading: Block & { kind: "heading" }): void {
    this.#caption = undefined;
    this.#details = [];
    if (heading === this.#planTitle) return;
    const numbering = parseNumbering(heading.text);
    if (numbering) this.#addNumberedSection("heading", numbering, heading.text, heading.level);
    else this.#ancestors = [...this.#getSectionsAbove(heading.level), createSection(heading.text, heading.level)];
  }

  #readItem({ marker, checked, text }: Block & { kind: "item" }): void {
    const parsedNumbering = parseNumbering(text);
    const numbering = parsedNumbering?.isPunctuated && parsedNumbering.rest ? parsedNumbering : undefined;
    // Strip the repeated number from "1. Step 1: Add it", but not from "1. Python 3: upgrade".
    const hasStepNumber = numbering && (numbering.label === "" || classifyTitle(numbering.label) === "steps");
    const ownText = hasStepNumber ? numbering.rest : text;
    if (/^\d/.test(marker))
      this.#addCandidate({ form: "numbered", number: Number.parseInt(marker, 10), text: ownText });
    else if (checked !== undefined) this.#addCandidate({ form: "task", text: ownText });
    else if (hasStepNumber)
      this.#addCandidate({ form: "numbered", number: numbering.number, label: numbering.label, text: ownText });
    else this.#addCandidate({ form: "bullet", text });
  }

  #readRow({ table, row }: Block & { kind: "row" }): void {
    const [first = "", ...cells] = table[row] ?? [];
    const numbering = parseNumbering(first);
    if (numbering?.rest === "") this.#addCandidate({ form: "row", number: numbering.number, text: cells.join(" | ") });
  }

  /** Markdown does not parse "**1.** …" as a list item, so one paragraph can contain several candidates. */
  #readParagraph(paragraph: Block): void {
    for (const segment of splitAtNumbers(paragraph.text)) {
      const numbering = parseNumbering(segment);
      if (numbering && LIST_MARKER.test(segment)) {
        this.#addCandidate({ form: "numbered", number: numbering.number, text: numbering.rest });
      } else if (numbering?.isPunctuated) {
        this.#addNumberedSection("line", numbering, segment, numbering.label ? LEVELS.labelledLine : LEVELS.bareLine);
      } else {
        this.#details.push({ ...paragraph, text: segment });
        this.#caption = parseCaption(segment.slice(segment.lastIndexOf("\n") + 1));
      }
    }
  }

  #addNumberedSection(
    form: "heading" | "line",
    { number, label, rest }: Numbering,
    fullText: string,
    level: number,
  ): void {
    const ownSection = { title: rest, level, role: classifyTitle(label) ?? classifyTitle(rest) };
    this.#ancestors = this.#getSectionsAbove(level);
    this.#addCandidate({ form, number, label, text: rest || fullText, ownSection });
    this.#ancestors = [...this.#ancestors, ownSection];
    this.#caption = undefined;
  }

  #addCandidate({ form, text, number, ownSection, label = "" }: CandidateFields): void {
    // A caption stops applying when a list of a different kind starts.
    if (this.#inList && this.candidates.at(-1)?.form !== form) this.#caption = undefined;
    this.#details = [];
    this.candidates.push({
      form,
      text,
      number,
      ownSection,
      label,
      block: this.#index,
      ancestors: this.#ancestors,
      caption: this.#caption,
      isAdjacent: this.#inList,
      details: this.#details,
    });
  }

  #getSectionsAbove(level: number): Section[] {
    return this.#ancestors.filter((ancestor) => ancestor.level < level);
  }
}

function createSection(title: string, level: number): Section {
  return { title, level, role: classifyTitle(title) };
}

function parseCaption(line: string): Section | undefined {
  const isShort = line.length <= MAX_CAPTION.characters && splitTitleWords(line).length <= MAX_CAPTION.words;
  return isShort && CAPTION.test(line.trim()) ? createSection(line, LEVELS.caption) : undefined;
}

function splitAtNumbers(text: string): string[] {
  const segments: string[][] = [];
  for (const line of text.split("\n")) {
    const last = segments.at(-1);
    if (last && !parseNumbering(line)?.isPunctuated) last.push(line);
    else segments.push([line]);
  }
  return segments.map((lines) => lines.join("\n"));
}
