import { type Block, getFullText } from "./blocks.ts";
import { stripCheckbox } from "./checkboxes.ts";
import { type Numbering, parseNumbering } from "./numbering.ts";
import {
  classifyTitle,
  isImplementationRole,
  isSupplementaryRole,
  isTaskLabel,
  type SectionRole,
  splitTitleWords,
} from "./section-roles.ts";

/** A part of a plan that starts at a heading, a numbered line ("**Step 1:** …") or a caption ("Risks:"). */
export interface Section {
  /** The title without its number. */
  readonly title: string;
  readonly level: number;
  readonly block: number;
  readonly numbering: Numbering | undefined;
  readonly parent: Section | undefined;
  /** Derived from `title` if `hasOwnRole` is true, otherwise inherited from `parent`. */
  readonly role: SectionRole | undefined;
  readonly hasOwnRole: boolean;
}

export interface Outline {
  readonly sections: readonly Section[];
  /** The innermost section that contains or starts at each block index. */
  readonly sectionByBlock: readonly (Section | undefined)[];
}

export const MAX_HEADING_LEVEL = 6;
const LEVELS = { labelledLine: 7, bareLine: 8, caption: 9 };
const CAPTION = /^(?:\*\*[^*]{1,60}\*\*[:：]?|[^.]{1,60}[:：])$/;
const MAX_CAPTION_WORDS = 3;

export function findOutline(blocks: readonly Block[]): Outline {
  const planTitle = findPlanTitle(blocks);
  const sections: Section[] = [];
  let current: Section | undefined;
  let listKind = "";

  const closeSections = (level: number): void => {
    while (current && current.level >= level) current = current.parent;
  };
  const openSection = (text: string, level: number, block: number, numbering?: Numbering): void => {
    closeSections(level);
    if (isTaskLabel(numbering?.label)) current = findTaskParent(current);
    const title = stripCheckbox(numbering?.rest || text);
    const titleRole = getOwnRole(title, numbering, current?.role);
    const role = titleRole ?? current?.role;
    current = { title, level, block, numbering, parent: current, role, hasOwnRole: titleRole !== undefined };
    sections.push(current);
  };

  const sectionByBlock = blocks.map((block, index) => {
    if (block.depth > 0 || block.quoteDepth > 0 || block === planTitle || block.fullText === "") return current;
    // A caption's section ends when a list of a different kind starts.
    const kind = block.kind === "item" ? `${block.marker.length > 1} ${block.checkbox === undefined}` : "";
    if (block.kind === "paragraph" || (listKind && kind && kind !== listKind)) closeSections(LEVELS.caption);
    listKind = kind;

    if (block.kind === "heading")
      openSection(getFullText(block), block.level, index, parseNumbering(getFullText(block)));
    for (const segment of splitNumberedSegments(block)) {
      const numbering = parseNumbering(segment);
      const lastLine = segment.slice(segment.lastIndexOf("\n") + 1);
      if (numbering?.isPunctuated)
        openSection(segment, numbering.label ? LEVELS.labelledLine : LEVELS.bareLine, index, numbering);
      else if (isCaption(lastLine)) openSection(lastLine, LEVELS.caption, index);
    }
    return current;
  });
  return { sections, sectionByBlock };
}

/**
 * Returns the parent of a heading such as "Task 1" that Markdown nests in `section`. Plans often start their tasks
 * directly after "Validation" or "Success criteria", so a task ends such sections. It stays inside an excluded section
 * ("Out of scope") and inside a numbered alternative ("Option 2").
 */
function findTaskParent(section: Section | undefined): Section | undefined {
  return findEnclosingSection(
    section,
    ({ role, numbering }) => !isSupplementaryRole(role) || role === "excluded" || !!numbering?.label,
  );
}

/** Returns the plan's title heading. A title such as "Fix the risk score" must not assign a section role. */
function findPlanTitle(blocks: readonly Block[]): Block | undefined {
  const [first, ...others] = blocks.filter((block) => block.kind === "heading");
  if (!first || blocks.slice(0, blocks.indexOf(first)).some(({ kind }) => kind === "item")) return undefined;
  const numbering = parseNumbering(first.text);
  const wordCount = splitTitleWords(first.text).length;
  const isAboveAllHeadings = others.every((heading) => heading.level > first.level);
  if (numbering) return isAboveAllHeadings && first.level === 1 ? first : undefined;
  if (classifyTitle(first.text) === "steps" && wordCount <= 2) return undefined;
  return wordCount > 2 || (isAboveAllHeadings && (first.level === 1 || others.length > 0)) ? first : undefined;
}

function getOwnRole(
  title: string,
  numbering: Numbering | undefined,
  inherited: SectionRole | undefined,
): SectionRole | undefined {
  if (isSupplementaryRole(inherited)) return undefined;
  const role = (numbering?.label && classifyTitle(numbering.label)) || classifyTitle(title);
  if (role !== "tests") return role;
  return isImplementationRole(inherited) ? undefined : "aside";
}

/** Splits `block` at numbers that Markdown does not parse as list items: "**1.** …" and "<name>Task 1: …</name>". */
function splitNumberedSegments(block: Block): string[] {
  if (block.kind === "verbatim" && !block.text.includes("<!--")) {
    return getFullText(block).match(/(?<=<(?:name|title|summary|h\d)>)[^<\n]+/g) ?? [];
  }
  if (block.kind !== "paragraph") return [];
  const segments: string[] = [];
  for (const line of getFullText(block).split("\n")) {
    if (segments.length > 0 && !parseNumbering(line)?.isPunctuated) segments[segments.length - 1] += `\n${line}`;
    else segments.push(line);
  }
  return segments;
}

function isCaption(line: string): boolean {
  return CAPTION.test(line) && splitTitleWords(line).length <= MAX_CAPTION_WORDS;
}

/** Returns `section` or its nearest ancestor that satisfies `predicate`. */
export function findEnclosingSection(
  section: Section | undefined,
  predicate: (section: Section) => boolean,
): Section | undefined {
  return !section || predicate(section) ? section : findEnclosingSection(section.parent, predicate);
}
