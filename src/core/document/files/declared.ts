// Parses the `Files:` lines that the planning prompt requests.
import { type Block, getFullText } from "../blocks.ts";
import type { FileReference } from "./intent.ts";
import { expandPathNotation, isPath } from "./path-names.ts";

/** The list continues on the next line after a trailing comma, or if that line starts with a path in backticks. */
const FILE_LIST = String.raw`[ \t]*(?:\n(?=\x60))?([^\s*](?:.|(?<=,)\n|\n(?=\x60[^\x60\n]+\x60(?:$|,| \()))*)`;
/** Matches the `Files:` label at the start of a line, or after a period in the step's own line. */
const MARKER = String.raw`(?:^|(?<=\.) (?=Files: \x60))(\*\*|__|[*_])?Files?(?:\1 ?[:：]| ?[:：]\1)`;
const FILES_LINES = new RegExp(MARKER + FILE_LIST, "gm");
/** Matches a code span, a link, a parenthesized annotation, a separator or a word. */
const TOKENS = /`([^`]+)`|\[`?([^[\]`]+)`?\]\([^()]*\)|([(（][^(（)）]*[)）])|([,;，、→]|and\b)|[^\s,;，、`]+/g;
const FILES_CAPTION = /(?:^|\n)[*_]*Files[*_]*:[*_]*$/;
const NEW_FILE_ANNOTATION = /^ ?[(（](?:new|create)/i;
const EMPTY_PLACEHOLDER = /^(?:none|n\/a|tbd|[^a-z]*)$/i;

function matchFilesLines(block: Block): RegExpExecArray[] {
  const text = getFullText(block);
  const isUnquotedProse = (block.kind === "item" || block.kind === "paragraph") && block.quoteDepth === 0;
  return isUnquotedProse && text.includes("File") ? [...text.matchAll(FILES_LINES)] : [];
}

export function findFilesLines(block: Block): string[] {
  return matchFilesLines(block).map(([line]) => line);
}

/** Returns whether `block` has a `Files:` line in the exact form that the prompt requests, without emphasis. */
export function hasFilesLine(block: Block): boolean {
  return matchFilesLines(block).some(([line]) => /^ ?Files/.test(line));
}

/** Returns whether the declarations are exhaustive. Variants such as "**Files:**" must occur `stepCount` times. */
export function hasCompleteFileDeclarations(blocks: readonly Block[], stepCount: number): boolean {
  if (blocks.some(hasFilesLine)) return true;
  const lines = blocks.flatMap(matchFilesLines);
  return lines.length >= stepCount && lines.some(([line]) => /^[*_]*Files/.test(line));
}

export function removeFilesLines(text: string): string {
  return text.includes("File") ? text.replace(FILES_LINES, "").replaceAll("\n\n", "\n").trim() : text;
}

/** Returns the files that each block declares, in a `Files:` line or as a list item below a `Files:` caption. */
export function findDeclaredFiles(blocks: readonly Block[]): FileReference[][] {
  let listDepth: number | undefined;
  return blocks.map((block) => {
    const isListed = block.kind === "item" && block.marker.length === 1 && block.depth === listDepth;
    if (isListed) return parseFileList(block.text, false);
    if (block.depth > (listDepth ?? Number.POSITIVE_INFINITY)) return [];
    listDepth = FILES_CAPTION.test(block.text) ? block.depth + Number(block.kind === "item") : undefined;
    // Plans from other tools use a bold label and often abbreviate paths, so those paths are not `exact`.
    return matchFilesLines(block).flatMap(({ 1: emphasis, 2: list = "" }) => parseFileList(list, !emphasis));
  });
}

/** Accepts any name at the start of `list` or after a separator. A name after a description must satisfy `isPath`. */
function parseFileList(list: string, exact: boolean): FileReference[] {
  const files: FileReference[] = [];
  let expectsName = true;
  let isInDescription = false;
  for (const { 0: token, 1: code, 2: link, 3: annotation, 4: separator, index } of list.matchAll(TOKENS)) {
    if (separator) expectsName = !isInDescription;
    if (separator || annotation) continue;
    const [name, rest] = [code ?? link ?? token.replace(/\.$/, ""), list.slice(index + token.length)];
    const isStandalone = (code ?? link) !== undefined || (/^(?:$|,| \()/.test(rest) && !EMPTY_PLACEHOLDER.test(name));
    // Keep a leading `@`: only the file system can distinguish a directory such as `@types` from Pi's `@path` syntax.
    const paths = (exact && /^@[^/]+\//.test(name) ? [name] : expandPathNotation(name)).filter(
      (path) => (expectsName && isStandalone) || isPath(path),
    );
    const intent = NEW_FILE_ANNOTATION.test(rest) ? "create" : "change";
    for (const path of paths) files.push({ path, intent, exact: exact && !path.startsWith("*") });
    isInDescription ||= paths.length === 0;
    expectsName = false;
  }
  return files;
}
