// Compares an earlier version of the tests and the configuration with the current one.
import { structuredPatch } from "diff";
import type { FindingExcerpt } from "../../state/trial-results.ts";
import {
  findTestDefinitions,
  getLinesOutside,
  stripFormatting,
  type TestDefinition,
} from "../test-files/test-definitions.ts";
import type { TestResult } from "../test-reports/test-report.ts";
import { isNameOf } from "./test-names.ts";

/** `before` or `after` is absent if that version does not exist. For a source file, both contain only the tests. */
export interface TestFileChange {
  readonly path: string;
  /** `inline` tests, such as doctests, cannot be reverted independently of the surrounding code. */
  readonly role: "test" | "configuration" | "inline";
  readonly before?: string;
  readonly after?: string;
  /** The tests are part of a source file. */
  readonly isInSource?: boolean;
}

/** An earlier definition whose body no longer exists. `after` has the same name, or is absent for a removed test. */
export interface DefinitionChange {
  readonly before: TestDefinition;
  readonly after?: TestDefinition;
}

const IMPORT_LINE =
  /^\s*(?:import\b|from\b|use\b|require\b|package\b|\} from\b|.*\brequire\(|(?:\w+ )?"[^" ]+"$|\w+,$)/;
const MAX_EXCERPT_LINES = 60;
const MAX_LINE_LENGTH = 400;

export class TestChanges {
  readonly files: readonly TestFileChange[];
  readonly before: readonly TestDefinition[];
  readonly after: readonly TestDefinition[];
  readonly changed: readonly DefinitionChange[];
  /** The current definitions whose bodies did not exist before. */
  readonly written: readonly TestDefinition[];

  constructor(files: readonly TestFileChange[]) {
    const findDefinitions = (side: "before" | "after"): TestDefinition[] =>
      files.flatMap((file) => (file.role === "test" ? findTestDefinitions(file.path, file[side]) : []));
    this.files = files;
    this.before = findDefinitions("before");
    this.after = findDefinitions("after");
    this.written = subtractBodies(this.after, this.before);
    const unpaired = new Set(this.written);
    this.changed = subtractBodies(this.before, this.after).map((before) => {
      const sameName = [...unpaired].filter(({ name }) => name === before.name);
      const after = sameName.find(({ path }) => path === before.path) ?? sameName[0];
      if (after) unpaired.delete(after);
      return { before, after };
    });
  }

  /** Returns the definition of `test`, or of its parent, among the changed files. */
  findDefinition(test: TestResult, side: "before" | "after"): TestDefinition | undefined {
    // Cargo reports only the root file of a crate.
    const hasExactFile = test.file !== undefined && !test.file.endsWith(".rs");
    const candidates = this[side].filter(({ path }) => !hasExactFile || path === test.file);
    for (const name of [test.name, ...test.suites.toReversed()]) {
      const exact = candidates.filter((definition) => definition.name === name);
      const matches = exact.length > 0 ? exact : candidates.filter((definition) => isNameOf(definition, name));
      if (matches.length === 0) continue;
      const atLine = matches.findLast(({ line }) => line <= (test.line ?? 0));
      const edited = matches.find((each) => this.written.includes(each) || this.findChange(each));
      return atLine ?? edited ?? matches[0];
    }
    return undefined;
  }

  findChange(before: TestDefinition | undefined): DefinitionChange | undefined {
    return this.changed.find((change) => change.before === before);
  }

  /** Returns whether the build modified or removed a line of `file` that is neither an import nor inside a test. */
  hasSupportChange({ path, before, after }: TestFileChange): boolean {
    const getLines = (side: readonly TestDefinition[], text: string | undefined): string[] =>
      getLinesOutside(
        side.filter((definition) => definition.path === path),
        text,
      );
    const currentText = stripFormatting(getLines(this.after, after).join("\n"));
    return getLines(this.before, before).some(
      (line) => !IMPORT_LINE.test(line) && !currentText.includes(stripFormatting(line).replace(/,$/, "")),
    );
  }
}

/** Removes from `definitions` one definition for each of `others` with the same body, preferring the same name. */
function subtractBodies(definitions: readonly TestDefinition[], others: readonly TestDefinition[]): TestDefinition[] {
  const unmatched = Map.groupBy(others, ({ body }) => body);
  const consumeMatch = (definition: TestDefinition, needsName: boolean): boolean => {
    const sameBody = unmatched.get(definition.body) ?? [];
    const index = sameBody.findIndex(({ name }) => !needsName || name === definition.name);
    return index >= 0 && sameBody.splice(index, 1).length > 0;
  };
  return definitions.filter((each) => !consumeMatch(each, true)).filter((each) => !consumeMatch(each, false));
}

/** Returns whether every line of `before` also occurs in `after`. */
export function isAdditive({ before = "", after = "" }: TestFileChange): boolean {
  const normalizeLine = (line: string): string => line.trim().replace(/,$/, "");
  const currentLines = new Set(["", ...after.split("\n").map(normalizeLine)]);
  return before.split("\n").every((line) => currentLines.has(normalizeLine(line)));
}

export function createFileExcerpt({ path, before = "", after = "" }: TestFileChange): FindingExcerpt {
  return createExcerpt(path, { text: before, line: 1 }, { text: after, line: 1 }, 3);
}

export function createDefinitionExcerpt(
  before: TestDefinition | undefined,
  after: TestDefinition | undefined,
): FindingExcerpt {
  const empty = { text: "", line: (before ?? after)?.line ?? 1 };
  return createExcerpt((after ?? before)?.path ?? "", before ?? empty, after ?? empty, 12);
}

type Fragment = Pick<TestDefinition, "text" | "line">;

function createExcerpt(path: string, before: Fragment, after: Fragment, context: number): FindingExcerpt {
  const [oldText = "", newText = ""] = [before, after].map(({ text }) => text && `${text.trimEnd()}\n`);
  if (`${oldText}${newText}`.includes("\0")) return { path, hunks: [] };
  const unchanged = [
    { oldStart: 1, newStart: 1, lines: oldText.match(/^.*(?=\r?\n)/gm)?.map((line) => ` ${line}`) ?? [] },
  ];
  const patch = structuredPatch("", "", oldText, newText, "", "", { context, maxEditLength: 2000 });
  let remainingLines = MAX_EXCERPT_LINES;
  const hunks = (oldText === newText ? unchanged : (patch?.hunks ?? [])).flatMap(({ oldStart, newStart, lines }) => {
    const shownLines = lines
      .slice(0, Math.max(0, remainingLines))
      .map((line) => line.trimEnd().padEnd(1).slice(0, MAX_LINE_LENGTH));
    remainingLines -= lines.length;
    const starts = { oldStart: oldStart + before.line - 1, newStart: newStart + after.line - 1 };
    return shownLines.length > 0 ? { ...starts, lines: shownLines } : [];
  });
  return { path, hunks };
}
