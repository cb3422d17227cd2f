// Identifies code that is excluded from mutation because reviewers do not expect tests for it.
import type { Language } from "./languages.ts";
import { getCallee, getField, getStatements, parseBranch, type SyntaxNode, unwrapExpression } from "./syntax.ts";

/** Documentation, data, styles, type declarations, tooling, and generated or vendored code. */
const EXCLUDED_PATH =
  /(?:^|\/)(?:\.[^/]+|docs?|examples?|bench(?:es|marks?)?|vendor|dist|node_modules)(?:\/|$)|(?:^|\/)(?:[A-Z_-]+|Dockerfile|Gemfile|go\.(?:mod|sum|work)|setup\.py)$|\.(?:mdx?|markdown|rst|txt|adoc|rdoc|\d|pot?|json[c5l]?|ya?ml|toml|xml|ini|cfg|in|properties|lock|gemspec|csv|tsv|svg|html?|s?css|less|map|log|d\.[cm]?ts|pyi|rb[is]|flow|min\.js|pb\.go)$/;
const GENERATED_HEADER = /@generated|DO NOT EDIT/;

const LOGGING_CALL =
  /^(?:(?:\w+\.)*[_@#]*(?:console|s?log|logger|logging|warnings|tracing)(?:\.|::)\w+!?|(?:debug|trace|info|warn|error|dbg|e?print(?:ln)?|debug_assert\w*)!|debug|log|warn|print|puts|fmt\.Print\w*|System\.(?:out|err)\.\w+|process\.emitWarning)$/i;
const IMPORT_CALL = /^(?:require(?:_relative)?|import)$/;
/** The arguments of these calls are messages or types. */
const MESSAGE_CALL =
  /(?:Error|Exception|Warning|Errorf|\berrors\.\w+|\bpanic!?|\bunreachable!|\.expect|^raise|\bTypeVar)$/;
const MESSAGE_KEY = /^["':]?(?:help|usage|desc(?:ription)?|message|msg|title|label|hint|doc|metavar|__all__)["':]?$/i;
/** Two words with only a space or punctuation between them. */
const PROSE = /\p{L}{2}[,.:;]? \p{L}{2}/u;
/** Error propagation in Go, entry points, type-only imports and inline tests. */
const BOILERPLATE_CONDITION =
  /^(?:\w*[eE]rr\d* != nil|__name__ == .*|(?:\w+\.)?TYPE_CHECKING|import\.meta\.(?:vitest|main))$/;
const RUST_TEST_ATTRIBUTE = /^#\[(?:cfg\((?:all\()?|\w+::)?test\b/;

export const isExcludedFile = (path: string, text: string): boolean =>
  EXCLUDED_PATH.test(path) || GENERATED_HEADER.test(text.slice(0, 500));

/** Returns whether `node` and its descendants are excluded from mutation. */
export function isExcludedNode(node: SyntaxNode, language: Language): boolean {
  const declaration = node.type === "export_statement" ? getField(node, "declaration") : undefined;
  if (language.ignored.includes((declaration ?? node).type)) return true;
  if (!node.isNamed) return false;
  return (
    isLoggingOrImport(node, language) ||
    isMessage(node, language) ||
    isExcludedBranch(node, language) ||
    (language.definitions.includes(node.type) && hasTestAttribute(node))
  );
}

function isLoggingOrImport(node: SyntaxNode, language: Language): boolean {
  const callee = getCallee(unwrapExpression(node), language) ?? "";
  return LOGGING_CALL.test(callee) || IMPORT_CALL.test(callee);
}

function isMessage(node: SyntaxNode, language: Language): boolean {
  if (language.strings.includes(node.type))
    return PROSE.test(node.text) || node.parent?.type === "expression_statement";
  if (/^(?:arguments|argument_list|token_tree)$/.test(node.type))
    return MESSAGE_CALL.test((node.parent && getCallee(node.parent, language)) ?? "");
  const key =
    /^(?:pair|keyword_argument|keyed_element|assignment)$/.test(node.type) && getField(node, "key", "name", "left");
  return key ? MESSAGE_KEY.test(key.text) : false;
}

/** A branch that is boilerplate or only logs. An initializer or `else` is still mutated. */
function isExcludedBranch(node: SyntaxNode, language: Language): boolean {
  const branch = parseBranch(node, language);
  if (branch?.body && !getField(node, "initializer", "alternative")) {
    const onlyLogs = getStatements(branch.body, language).every((statement) => isLoggingOrImport(statement, language));
    return onlyLogs || BOILERPLATE_CONDITION.test(branch.condition.text);
  }
  const outer = node.parent && parseBranch(node.parent, language);
  if (!outer || !BOILERPLATE_CONDITION.test(outer.condition.text)) return false;
  return node.equals(outer.condition) || outer.body?.equals(node) === true;
}

function hasTestAttribute(node: SyntaxNode): boolean {
  const previous = node.previousNamedSibling;
  return previous?.type === "attribute_item" && (RUST_TEST_ATTRIBUTE.test(previous.text) || hasTestAttribute(previous));
}

const BLOCK_COMMENT = /(?<!\S)\/\*[\s\S]*?\*\//g;
const EXCLUDED_LINE =
  /^\s*(?:\/\/|#(?!\s*(?:define|if|el|endif))|--\s|;|%|\*\s|(?:import|using|use|package)\s|(?:\w+\.)*(?:log(?:ger)?|console|NSLog|syslog)\b[.(:_]|(?:echo|f?printf)\b.*(?:>&2|stderr))/i;

/** For a language without a grammar: returns each line of `text` without comments, imports, logging and messages. */
export function stripExcludedText(text: string): string[] {
  return text
    .replace(BLOCK_COMMENT, (comment) => comment.replace(/[^\n]/g, ""))
    .split("\n")
    .map((line) => (EXCLUDED_LINE.test(line) ? "" : line))
    .map((line) => line.replace(/"[^"]*"|'[^']*'/g, (literal) => (PROSE.test(literal) ? "" : literal)))
    .map((line) => line.replace(/\s(?:\/\/|#|--)\s.*/, ""));
}
