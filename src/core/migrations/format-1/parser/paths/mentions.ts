import type { Block } from "../blocks.ts";
import type { Markup } from "./names.ts";

/** A word or code span that may be a path. */
export interface PathMention {
  readonly text: string;
  readonly markup: Markup;
}

/** Bounds the time that the regular expressions spend on one word. */
const MAX_LENGTH = 200;

const CODE_SPAN = /`([^`]+)`( (?:folder|directory)\b)?/g;
const HTTP_REQUEST = /\b(?:GET|POST|PUT|PATCH|DELETE|HEAD) +`?\/[^\s`]*`?/g;
const FUNCTION_IN_FILE = /^([^\s:#]+)[:#]+[\w.]+\(\)$/;
const SOURCE_CODE = /[=;]|\w\((?!\d)|^(?:import|export|from) /;
/** Matches a command other than `mkdir`, `mv` and the like. The directory in `eslint src/` is only an input. */
const NON_MUTATING_COMMAND = /^(?!(?:git )?(?:mkdir|rmdir|mv|cp|rm) )[a-z][\w-]* /;
const SINGLE_FILE = /^[^*?]*\.\w+(?::[^/]*)?,?$/;
const PROHIBITION =
  /\b(?:do not|don['’]t|never|no|without) (?:touch|chang|modif|edit)\w*(?: to)?(?:,? (?:or |and )?`[^`]{1,200}`){1,20}/gi;
const NAME_WITH_SPACES = /^(?!bin\/|scripts\/)(?:[\p{L}\d_-]+\/|\p{Lu}\p{Ll})[^.]* [^.]*\.\w+$/u;
/** Excludes Chinese, Japanese, Korean and Thai letters, which can adjoin a path without a space. */
const PROSE_WORD = /[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\d_.,:#@~$*+/\\()[\]{}-]+/gu;
const LISTING_LINE = /^[\s│├└─|`+-]*(?:(?:\/\/|#|--) )?(?:[Ff]ile: )?(?:[ab]\/)?([^\s(]+)(?:$|\s+[#(←—-])/;

export function findMentions(block: Block): PathMention[] {
  const mentions =
    block.kind === "code" ? findCodeBlockMentions(block.text, block.info) : findMarkdownMentions(block.text);
  return mentions.filter(({ text }) => text.length <= MAX_LENGTH);
}

/** Returns the words of `info` and the lines that consist of a path. Imports and member accesses are ignored. */
function findCodeBlockMentions(code: string, info: string): PathMention[] {
  const lines = code.split("\n").filter((line) => line.length <= MAX_LENGTH);
  const listed = lines.flatMap((line) => LISTING_LINE.exec(line)?.[1] ?? []);
  const isListing = /^(?:|text|txt|tree|diff)$/.test(info);
  // Directories in a tree listing only show the structure, so they are not planned paths.
  const files = listed.filter((name) => !name.endsWith("/") && (isListing || lines[0]?.includes(name)));
  return [...info.split(/[\s:="']+/), ...files].map((text) => ({ text, markup: "prose" }));
}

function findMarkdownMentions(markdown: string): PathMention[] {
  const text = markdown
    .replace(PROHIBITION, "")
    .replace(HTTP_REQUEST, (request) => (request.split("`").length === 2 ? "`" : " "));
  const mentions: PathMention[] = [];
  let end = 0;
  for (const match of text.matchAll(CODE_SPAN)) {
    const [matchText, span = "", directorySuffix] = match;
    mentions.push(
      ...findProseMentions(text.slice(end, match.index)),
      ...findCodeSpanMentions(directorySuffix ? span.replace(/\/?$/, "/") : span),
    );
    end = match.index + matchText.length;
  }
  return [...mentions, ...findProseMentions(text.slice(end))];
}

function findCodeSpanMentions(span: string): PathMention[] {
  const file = FUNCTION_IN_FILE.exec(span)?.[1];
  if (file) return [{ text: file, markup: "code" }];
  if (SOURCE_CODE.test(span)) return [];
  const isOneName = span.length <= MAX_LENGTH && NAME_WITH_SPACES.test(span) && !span.includes(" -");
  const words = isOneName ? [span] : span.split(/[\s"']+/);
  const candidates = NON_MUTATING_COMMAND.test(span) ? words.filter((word) => SINGLE_FILE.test(word)) : words;
  return candidates.map((text) => ({ text: text.replace(/,$/, ""), markup: "code" }));
}

function findProseMentions(prose: string): PathMention[] {
  const words =
    prose
      .replaceAll("](", "] (")
      .replace(/\\([_*[\]])/g, "$1")
      .match(PROSE_WORD) ?? [];
  return words
    .filter((word) => word.length <= MAX_LENGTH && !word.includes("()"))
    .flatMap((word) => (/[{]|\/[([]/.test(word) ? [word] : word.split(/[,()[\]]/)))
    .map((word) => ({ text: stripPunctuation(word), markup: "prose" }));
}

/** Strips punctuation and emphasis from `word`. An asterisk next to a slash or before an extension is a glob. */
function stripPunctuation(word: string): string {
  return word
    .replace(/^[([]|^\*{1,3}(?![*/._])|^\*\*(?=[._])/, "")
    .replace(/(?<![.,:)])[.,:)]*(?:(?<![*/])\*+[.,:)]*)?$/, "")
    .replace(/^(__?)(.+)\1$/, "$2");
}
