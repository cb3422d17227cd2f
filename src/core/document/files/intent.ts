// Infers from English keywords whether a sentence requests a change to a path. Other languages rely on position only.
import { type Block, getFullText } from "../blocks.ts";
import { CHANGE_VERBS } from "../section-roles.ts";
import { findCodeBlockPaths, findProseMentions, type PathMention } from "./mentions.ts";

export type FileIntent = "create" | "change" | "mention" | "rule-out";

export interface FileReference {
  readonly path: string;
  readonly intent: FileIntent;
  readonly exact?: boolean;
}

/**
 * The location of a reference, by decreasing likelihood that the path changes: a step's text, other implementation
 * text, a section without a role, an unrelated section, and an out-of-scope section.
 */
export type ReferenceContext = "step" | "work" | "unknown" | "elsewhere" | "excluded";

/** The maximum number of characters examined on each side of a path. */
const MAX_CONTEXT_LENGTH = 120;
const SENTENCE_END = /(?<!\d)[.;!?] |[。；]/;
const compilePattern = (source: string): RegExp => new RegExp(source, "i");

const PROHIBITION_BEFORE = compilePattern(
  String.raw`(?:(?:n['’]t|\b(?:not|never|no|without|avoid))\W+(?:need to )?(?:touch|chang|modif|edit)\w*(?: needed| required)?(?: to| in)?|\b(?:leave|skip))\W*$`,
);
const UNCHANGED_AFTER = compilePattern(
  String.raw`^\W*(?:\w+\W+){0,2}?(?:no (?:\w+ )?(?:changes?|edits?|modifications?)\b(?! to)|un(?:changed|touched|modified)|(?:not|n['’]t) (?:be |need to |need )?(?:chang|touch|modif|edit)|as[ -]is\b)|変更(?:なし|不要)`,
);
const OPTIONAL_AFTER = compilePattern(
  String.raw`^\W*(?:if|optional|reuse|read-only|existing)\b|\b(?:if (?:needed|necessary|required)|reference|pattern)\b`,
);
const OPTIONAL_BEFORE = compilePattern(
  String.raw`\b(?:if|optional(?:ly)?|may|maybe|might|possibly|consider|e\.g|or|etc)\b`,
);
const READ_VERBS =
  "(?:us|reus|import|read|run|check|review|inspect|confirm|verif|ensur|call|cop|load)(?:e|es|s|y|ies|ing|ed)?";
/** Matches a clause that uses the path as an example or input: a comparison, a negation or one of `READ_VERBS`. */
const READ_ONLY_CLAUSE = compilePattern(
  [
    String.raw`\b(?:like|see|per|way|than|not|never|already|formerly|mirror\w*|follow\w*|match\w*|pattern|based on|similar)\b`,
    String.raw`^[\W\d]*${READ_VERBS}\b|\b(?:${READ_VERBS}|keep|against|as(?: in)?|existing)(?: the)?\W*$`,
    String.raw`\b(?:creat|extract|generat|deriv|${READ_VERBS}).* from\W*$`,
  ].join("|"),
);
/** Matches the text before the last change request of a sentence, such as "Read `a.ts`, then ". */
const UP_TO_LAST_REQUEST = compilePattern(String.raw`^.*\b(?:and|then) (?=(?:${CHANGE_VERBS}) )`);
const CHANGE_REQUEST = compilePattern(String.raw`^[\W\d]*(?:(?:then|also|please|and) )*(?:${CHANGE_VERBS})\b`);
/** Matches the text before the path in a list entry: punctuation, a number, and an optional verb or a "File:" label. */
const ENTRY_PREFIX = compilePattern(String.raw`^[\W\d]*(?:(?:${CHANGE_VERBS}|new|in|test|files?)\W+){0,2}$`);
const ENTRY_SUFFIX = /^[*_]*(?:$|\n|[:：（]| [-—–|(→])|^[*_]*,/;
const OBJECT_PREFIX = compilePattern(String.raw`\b(?:${CHANGE_VERBS}|in|into|to|from|of)(?: the)?\W*$|[(:—–-][ *]*$`);
const NEW_BEFORE = /\b(?:create|new)(?: file)?\W*$/i;
const NEW_AFTER = /^[\s*|—–-]*(?:\((?:new|create)\b|(?:new(?: file)?|create)\b[*\s]*(?:$|[—–|:.-]))/i;
const PATH_LIST_SEPARATOR = /^[ ,、*/&+→>-]{0,4}(?:(?:and|or) \**)?$/;
/** Excludes directories, globs and abbreviations such as "README", for which no change is required. */
const SINGLE_FILE = /^[^*?]*(?:\.[^/*?]+|file)$/;

export function findFileReferences(block: Block, blockContext: ReferenceContext): FileReference[] {
  const text = getFullText(block);
  if (block.kind === "code") return findCodeBlockPaths(text, block.info).map((path) => ({ path, intent: "mention" }));
  const context =
    block.quoteDepth > 0 || block.kind === "verbatim" || block.kind === "front-matter" ? "elsewhere" : blockContext;
  return findPathLists(text).flatMap((list) => {
    const intent = inferIntent(text, list, context);
    // Ignore directories and globs in unrelated sections, so that they do not widen the scope.
    return list.paths
      .filter((path) => SINGLE_FILE.test(path) || context !== "elsewhere")
      .map((path) => ({ path, intent: intent === "rule-out" || SINGLE_FILE.test(path) ? intent : "mention" }));
  });
}

/** Merges adjacent mentions into lists, because the paths of one list share an intent. */
function findPathLists(text: string): PathMention[] {
  const lists: PathMention[] = [];
  for (const next of findProseMentions(text)) {
    const list = lists.at(-1);
    if (list && PATH_LIST_SEPARATOR.test(text.slice(list.end, next.start))) {
      list.paths.push(...next.paths);
      list.end = next.end;
    } else lists.push(next);
  }
  return lists;
}

function inferIntent(text: string, { paths, start, end }: PathMention, blockContext: ReferenceContext): FileIntent {
  const leading = text.slice(Math.max(0, start - MAX_CONTEXT_LENGTH), start);
  const before = leading.split(SENTENCE_END).at(-1) ?? "";
  const after = text.slice(end, end + MAX_CONTEXT_LENGTH).split(SENTENCE_END, 1)[0] ?? "";
  const context = blockContext === "step" && before.length < start ? "work" : blockContext;
  if (context === "excluded" || PROHIBITION_BEFORE.test(before) || UNCHANGED_AFTER.test(after)) return "rule-out";
  if (context === "elsewhere" || !isChangeRequest(paths[0] ?? "", before, after, context)) return "mention";
  if (OPTIONAL_BEFORE.test(before) || text.slice(start, end).includes(" or ") || OPTIONAL_AFTER.test(after))
    return "mention";
  return NEW_BEFORE.test(before) || NEW_AFTER.test(after) ? "create" : "change";
}

function isChangeRequest(path: string, before: string, after: string, context: ReferenceContext): boolean {
  if (ENTRY_PREFIX.test(before)) {
    return context === "step" || /[a-z]/i.test(before) || (context === "work" && ENTRY_SUFFIX.test(after));
  }
  const clause = before.replace(/`[^`]*`/g, "x").replace(UP_TO_LAST_REQUEST, "");
  // A bare file name in the middle of a sentence is often a runtime input or output, not a file to change.
  const isTarget = OBJECT_PREFIX.test(clause) || (context === "step" && path.includes("/"));
  return isTarget && (context === "step" || CHANGE_REQUEST.test(clause)) && !READ_ONLY_CLAUSE.test(clause);
}
