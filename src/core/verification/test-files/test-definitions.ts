// Locates test definitions in source text. Used to find a reported test's line range and to detect edits to the test.

export interface TestDefinition {
  readonly path: string;
  /** The name as written in the source. May contain placeholders such as `%s`. */
  readonly name: string;
  /** The one-based number of the first line, including decorators. */
  readonly line: number;
  readonly text: string;
  /** `text` without the name and the formatting, so that a renamed, moved or reformatted test has the same body. */
  readonly body: string;
}

interface Syntax {
  readonly path: RegExp;
  /** Matches from the indentation of a definition to its `name`. */
  readonly definition: RegExp;
  /** Strings and comments that may span lines. */
  readonly multilineToken: RegExp;
  /** Returns whether a match of `definition` is only named like a test. `parentLine` opens the block around it. */
  isHelper?(text: string, parentLine: string): boolean;
}

const QUOTED = String.raw`"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'`;
const QUOTED_NAME = String.raw`(?<quote>["'\x60])(?<name>(?:\\.|(?!\k<quote>).)+)\k<quote>`;
const C_COMMENT = String.raw`//.*|/\*[^]*?\*/`;
const HELPER_DECORATOR = /^(?:(?!\s*(?:async )?def ).*\r?\n)*?[ \t]*@(?:\w+\.)*(?:fixture|property)\b/;
const anyOf = (...sources: readonly string[]): RegExp => new RegExp(sources.join("|"), "g");

const SYNTAXES: readonly Syntax[] = [
  {
    path: /\.[cm]?[jt]sx?$/,
    definition: new RegExp(
      String.raw`^[ \t]*(?:await )?(?:t\.|Deno\.)?[xf]?(?:it|test|specify)(?:\.(?!describe|step|before|after|extend|override)\w+(?:\((?!["'\x60])[^;]*?\)|\x60[^\x60]*\x60)?)*\(\s*${QUOTED_NAME}`,
      "gm",
    ),
    multilineToken: anyOf(C_COMMENT, QUOTED, String.raw`\x60(?:\\.|[^\x60\\])*\x60`),
  },
  {
    path: /\.py$/,
    definition: /^[ \t]*(?:async )?def (?<name>test\w*)\(/gm,
    multilineToken: anyOf("#.*", `"""[^]*?"""`, "'''[^]*?'''", QUOTED),
    isHelper: (text, parentLine) => /^\s*(?:async )?def /.test(parentLine) || HELPER_DECORATOR.test(text),
  },
  {
    path: /\.go$/,
    definition: /^func (?:\(.*?\) )?(?<name>(?:Test(?!Main\()|Example|Fuzz)\w*)\(/gm,
    multilineToken: anyOf(C_COMMENT, QUOTED, String.raw`\x60[^\x60]*\x60`),
    // Go compiles an example that has no output comment, and does not run it.
    isHelper: (text) => text.startsWith("func Example") && !/\/[/*]\s*(?:unordered )?output:/i.test(text),
  },
  {
    path: /\.rs$/,
    definition: /^[ \t]*#\[(?:\w+::)?(?:rs)?test\b.*?\]\s*(?:#\[.*\]\s*)*(?:pub )?(?:async )?fn (?<name>\w+)/gm,
    multilineToken: anyOf(C_COMMENT, String.raw`r(#*)"[^]*?"\1`, String.raw`'\\?.'`, String.raw`"(?:\\[^]|[^"\\])*"`),
  },
  {
    path: /\.(?:java|kt|cs)$/,
    definition:
      /^[ \t]*(?:@\w*Test\b|\[(?:Test|Fact|Theory|TestMethod)\b)[^{]*?\b(?:void|fun|Task) `?(?<name>[\w ]+)`?\(/gm,
    multilineToken: anyOf(C_COMMENT, `"""[^]*?"""`, QUOTED),
  },
  {
    path: /\.rb$/,
    definition: /^[ \t]*(?:def |x?(?:it|test|specify)[ (]["'])(?<name>(?<=def )test_\w+|(?<=["']).+?(?=["']))/gm,
    multilineToken: anyOf("#.*", QUOTED),
  },
];

/** Matches a string literal, or characters outside string literals that a formatter may add or remove. */
const STRING_OR_FORMATTING =
  /("""|'''|`)((?:\\.|(?!\1)[^\\])*)\1|(["'])((?:\\.|(?!\3)[^\\\n])*)\3|[\s;]|,(?=\s*[)\]}])/gs;

/** Returns `text` in a form that reformatting does not change. */
export function stripFormatting(text: string): string {
  return text.replace(STRING_OR_FORMATTING, (_, fence?: string, lines?: string, quote?: string, line?: string) =>
    fence || quote ? `"${lines ?? line}"` : "",
  );
}

export function findTestDefinitions(path: string, text: string = ""): TestDefinition[] {
  const syntax = SYNTAXES.find((each) => each.path.test(path));
  if (!syntax) return [];
  const lines = text.split("\n");
  // The continuation lines of a string or comment become "\0", so that they neither start nor end a definition.
  const code = text.replace(syntax.multilineToken, (token) => token.replace(/\n.*/g, "\n\0"));
  const codeLines = code.split("\n");
  let [offset, firstIndex] = [0, 0];
  return [...code.matchAll(syntax.definition)].flatMap(({ 0: header, index, groups }) => {
    firstIndex += countLineBreaks(code.slice(offset, index));
    offset = index;
    const [start, end] = findBlock(codeLines, firstIndex, firstIndex + countLineBreaks(header));
    const name = groups?.name ?? "";
    const definitionText = lines.slice(start, end).join("\n");
    if (syntax.isHelper?.(definitionText, findParentLine(codeLines, firstIndex))) return [];
    const body = stripFormatting(definitionText.replace(name, ""));
    const isConcatenated = groups?.quote && /^\s*\+/.test(code.slice(index + header.length).slice(0, 100));
    return {
      path,
      name: name.replace(/\\(.)/g, "$1") + (isConcatenated ? "%s" : ""),
      line: start + 1,
      text: definitionText,
      body,
    };
  });
}

const countLineBreaks = (text: string): number => text.split("\n").length - 1;

/** Returns the nearest statement above `lineIndex` that is indented less, or an empty string at the top level. */
function findParentLine(lines: readonly string[], lineIndex: number): string {
  const indentation = lines[lineIndex]?.search(/\S/) ?? 0;
  const isParent = (line: string): boolean => /^\s*\w/.test(line) && line.search(/\S/) < indentation;
  return (indentation > 0 && lines.slice(0, lineIndex).findLast(isParent)) || "";
}

/** Returns the half-open line range of the definition whose header spans `firstIndex` to `nameIndex`, by indentation. */
function findBlock(lines: readonly string[], firstIndex: number, nameIndex: number): [start: number, end: number] {
  const indentation = lines[firstIndex]?.search(/\S/) ?? 0;
  const isNested = (line: string): boolean => line.startsWith("\0") || line.search(/\S/) > indentation;
  const isDelimiter = (line: string): boolean =>
    line.search(/\S/) === indentation && /^\s*(?:[)\]{}]|end\b)/.test(line);
  let [start, end] = [firstIndex, nameIndex + 1];
  for (let index = firstIndex - 1, line = lines[index]; line?.trim(); line = lines[--index]) {
    if (line.search(/\S/) === indentation && /^\s*(?:@|#\[|\[\w)/.test(line)) start = index;
    else if (!isNested(line) && !/^\s*\)\s*$/.test(line)) break;
  }
  for (let index = end, line = lines[index]; line !== undefined; line = lines[++index]) {
    if (isNested(line) || isDelimiter(line)) end = index + 1;
    else if (line.trim()) break;
  }
  return [start, end];
}

/** Returns the lines of `text` that lie outside `definitions`. */
export function getLinesOutside(definitions: readonly TestDefinition[], text: string = ""): string[] {
  const covered = new Set(definitions.flatMap(({ line, text }) => text.split("\n").map((_, index) => line + index)));
  return text.split("\n").filter((_, index) => !covered.has(index + 1));
}
