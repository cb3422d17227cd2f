// Parses the `Tests:` lines that the planning prompt requests.
import { type Block, getFullText } from "./blocks.ts";

export interface DeclaredTest {
  readonly name: string;
  readonly change: "new" | "changed" | "removed";
}

export interface DeclaredTests {
  readonly tests: readonly DeclaredTest[];
  readonly isRefactoring?: boolean;
}

/** Matches the label at the start of a line, or after a sentence or a file list in the same line. */
const LABEL = String.raw`(?:^|(?<=[.,;)\x60]) )(\*\*|__|[*_])?Tests(?:\1 ?[:：]| ?[:：]\1)`;
/** A line continues the list if it starts with a name or a mark, or if it has a marked name and no label. */
const CONTINUATION = String.raw`\n(?![*_]*(?:Files?|Tests)[*_]* ?[:：])(?=(?:and )?[*_]*[\x60(]|unchanged|.*\x60[ *_]*\((?:new|changed|removed)\b)`;
/** A code span may be wrapped over two lines. */
const LIST = String.raw`((?:\x60[^\x60\n]{0,300}(?:\n[^\x60\n]{0,300})?\x60|(?! [*_]*Files[*_]*:).|${CONTINUATION})*)`;
const TESTS_LINES = new RegExp(LABEL + LIST, "gm");
/** Also matches unmarked code spans, so that a closing backtick never opens an entry. */
const CODE_SPANS = /(`{1,2})([^`].{0,600}?)\1(?:[\s*_]{0,6}[(（][*_]*(new|changed|removed)\b)?/gis;
const UNCHANGED = /^[\s*_`]*unchanged[*_`]*(?:$|[.,;:]| [-–—(])/im;

function parseEntries(list: string): DeclaredTest[] {
  return [...list.matchAll(CODE_SPANS)].flatMap(({ 2: span = "", 3: mark }) => {
    const name = span.replace(/\s+/g, " ").trim();
    return mark && name ? { name, change: mark.toLowerCase() as DeclaredTest["change"] } : [];
  });
}

/** A line such as "Tests: add one for each parser" is ordinary text. An empty `list` denotes a list caption. */
function isDeclaration(list: string): boolean {
  return /^\W*(?:none|n\/a)?\W*$/i.test(list) || UNCHANGED.test(list) || parseEntries(list).length > 0;
}

function matchTestsLines(block: Block): RegExpExecArray[] {
  const text = getFullText(block);
  const isUnquotedProse = (block.kind === "item" || block.kind === "paragraph") && block.quoteDepth === 0;
  const matches = isUnquotedProse && text.includes("Tests") ? [...text.matchAll(TESTS_LINES)] : [];
  return matches.filter(({ 2: list = "" }) => isDeclaration(list));
}

export function findTestsLines(block: Block): string[] {
  return matchTestsLines(block).map(([line]) => line);
}

export function removeTestsLines(text: string): string {
  if (!text.includes("Tests")) return text;
  const rest = text.replace(TESTS_LINES, (line, _, list: string) => (isDeclaration(list) ? "" : line));
  return rest.replace(/\n{2,}/g, "\n").trim();
}

/** Returns the indexes of the list items that declare tests below a `Tests:` caption. */
function findListedEntries(blocks: readonly Block[]): Set<number> {
  const indexes = new Set<number>();
  let minDepth: number | undefined;
  blocks.forEach((block, index) => {
    const previous = blocks[index - 1];
    const isItem = block.kind === "item" && block.quoteDepth === 0;
    const followsCaption = previous && matchTestsLines(previous).at(-1)?.[2]?.trim() === "";
    // A numbered item at the same depth as the item that contains the caption is the next step.
    if (followsCaption && isItem && (block.depth > previous.depth || block.marker.length === 1)) minDepth = block.depth;
    else if (minDepth === undefined || block.depth < minDepth) minDepth = undefined;
    else if (block.depth === minDepth && (!isItem || /^[*_]*Files?\b/.test(block.text))) minDepth = undefined;
    const text = getFullText(block);
    if (minDepth !== undefined && isItem && (UNCHANGED.test(text) || parseEntries(text).length > 0)) indexes.add(index);
  });
  return indexes;
}

/** Returns `blocks` without the text that declares tests. Block indexes are preserved. */
export function removeTestDeclarations(blocks: readonly Block[]): Block[] {
  const listed = findListedEntries(blocks);
  return blocks.map((block, index) => {
    if (!listed.has(index) && matchTestsLines(block).length === 0) return block;
    return { ...block, text: listed.has(index) ? "" : removeTestsLines(getFullText(block)), fullText: undefined };
  });
}

/** Returns the unique entries in document order. */
export function findTestDeclarations(blocks: readonly Block[]): DeclaredTests {
  const listed = findListedEntries(blocks);
  const lists = blocks.flatMap((block, index) =>
    listed.has(index) ? getFullText(block) : matchTestsLines(block).map(({ 2: list = "" }) => list),
  );
  const entries = new Map(lists.flatMap(parseEntries).map((entry) => [`${entry.change} ${entry.name}`, entry]));
  const isRefactoring = entries.size === 0 && lists.some((list) => UNCHANGED.test(list));
  return isRefactoring ? { tests: [], isRefactoring } : { tests: [...entries.values()] };
}
