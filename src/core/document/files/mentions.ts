import { expandPathNotation, isPath } from "./path-names.ts";

/** One or more paths and their range in the source text. */
export interface PathMention {
  readonly paths: string[];
  readonly start: number;
  end: number;
}

/** Excludes Chinese, Japanese, Korean and Thai letters, which can adjoin a path without a space. */
const WORD_CHARACTER = String.raw`[\w\u00c0-\u052f.,:#@~$*+/\\()[\]{}-]`;
/** Matches an HTTP request (to skip its route), a code span, a link, or a word that resembles a path. */
const MENTION_PATTERN = new RegExp(
  [
    String.raw`\b(?:GET|POST|PUT|PATCH|DELETE|HEAD) +(?:\x60/[^\x60]*\x60|/[^\s\x60]*)`,
    String.raw`\x60([^\x60]+)\x60( (?:folder|directory)\b)?`,
    String.raw`\[([^[\]\n]{1,300})\]\(([^()\s]{1,300})\)`,
    String.raw`(?<!${WORD_CHARACTER})(${WORD_CHARACTER}{0,200}?(?:\.\w|[/\\]|\wfile\b|[A-Z]{6})${WORD_CHARACTER}*)`,
  ].join("|"),
  "g",
);
const SOURCE_CODE = /[=;]|\w\((?!\d|\)$)|^(?:import|export|from|GET|POST|PUT|PATCH|DELETE|HEAD) /;
/** Matches a command other than file operations (`mkdir`, `mv`). The directory in `eslint src/` is only an input. */
const NON_MUTATING_COMMAND = /^(?!(?:git )?(?:mkdir|rmdir|mv|cp|rm) )\S+ (?!\()/;
const SINGLE_FILE = /^[^*?]*\.\w+(?::[^/]*)?,?$/;
const NAME_WITH_SPACES = /^(?!bin\/|scripts\/)(?:[\w-]+\/|[A-Z][a-z])[^.]{0,100} (?!-)[^.]{0,100}\.\w+$/;
const LISTING_LINE = /^[\s│├└─|`+-]{0,80}(?:(?:\/\/|#|--) )?(?:[Ff]ile: )?(?:[ab]\/)?([^\s(]+)(?:$|\s+[#(←—-])/;

export function findProseMentions(markdown: string): PathMention[] {
  return [...markdown.matchAll(MENTION_PATTERN)]
    .map((match) => ({ paths: getMatchedPaths(match), start: match.index, end: match.index + match[0].length }))
    .filter(({ paths }) => paths.length > 0);
}

/** Returns the paths in the info string and on lines that consist of a path. Other source code is ignored. */
export function findCodeBlockPaths(code: string, info: string): string[] {
  const lines = code.split("\n", /^(?:|text|txt|tree|diff)$/.test(info) ? undefined : 1);
  // Directories in a tree listing only show the structure, so they are not planned paths.
  const files = lines.flatMap((line) => LISTING_LINE.exec(line)?.[1] ?? []).filter((name) => !name.endsWith("/"));
  return selectPaths([...info.split(/[\s:="']+/), ...files]);
}

function getMatchedPaths(match: RegExpExecArray): string[] {
  const { 1: span, 2: directorySuffix, 3: linkText, 4: target = "", 5: word } = match;
  if (span) return findCodeSpanPaths(directorySuffix ? span.replace(/\/?$/, "/") : span);
  if (word) return findWordPaths(word);
  if (!linkText) return [];
  // A link target is relative to the plan file's unknown location, so prefer a path in the link text.
  const linkTextPaths = findProseMentions(linkText).flatMap(({ paths }) => paths);
  return linkTextPaths.length > 0 ? linkTextPaths : selectPaths([target.replace(/^(?:\.\.\/)+/, "")]);
}

function findCodeSpanPaths(span: string): string[] {
  if (SOURCE_CODE.test(span)) return [];
  if (!/[\s"']/.test(span) || NAME_WITH_SPACES.test(span)) return selectPaths([span]);
  const words = span.split(/,?[\s"']+/);
  return selectPaths(NON_MUTATING_COMMAND.test(span) ? words.filter((word) => SINGLE_FILE.test(word)) : words);
}

function findWordPaths(rawWord: string): string[] {
  if (rawWord.includes("()") || rawWord.length > 300) return [];
  const word = rawWord.replace(/\\([_*[\]])/g, "$1");
  return selectPaths((/[{]|\/[([]/.test(word) ? [word] : word.split(/[,()[\]]/)).map(stripPunctuation));
}

/** Strips punctuation and emphasis from `word`. An asterisk next to a slash or before an extension is a glob. */
function stripPunctuation(word: string): string {
  return word
    .replace(/^[([]|^\*{1,3}(?![*/._])|^\*\*(?=[._])/, "")
    .replace(/(?<![.,:)])[.,:)]*(?:(?<![*/])\*+[.,:)]*)?$/, "")
    .replace(/^(__?)(.+)\1$/, "$2");
}

function selectPaths(names: readonly string[]): string[] {
  return names.flatMap(expandPathNotation).filter(isPath);
}
