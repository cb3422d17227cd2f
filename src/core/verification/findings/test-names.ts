// Matches the names that a plan, a source file and a runner give to one test.
import type { TestDefinition } from "../test-files/test-definitions.ts";
import type { TestResult } from "../test-reports/test-report.ts";

/** Anything that a `Tests:` entry can name. */
export type NamedTest = Partial<Pick<TestResult, "file" | "suites" | "name">>;

const PARAMETER_SUFFIX = /(?<=\S)\s*(?:\[.*\]|\([^()]*\)|#\d+)$/;
const PLACEHOLDER = /%[sdifjoOp#$]|\$\{.*?\}|\$[\w.]+/;

const toAlphanumeric = (name: string): string => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

/** Ignores case, punctuation and a leading `test`. */
const normalizeName = (name: string): string => toAlphanumeric(name).replace(/^test(?=.)/, "");

export const stripParameters = (name: string): string => name.replace(PARAMETER_SUFFIX, "");

/** A parenthesis after a space is part of the name: `parses (strict)` declares neither `parses` nor `parses (loose)`. */
const stripEntryParameters = (entry: string): string => (/\s\([^()]*\)$/.test(entry) ? entry : stripParameters(entry));

/** Returns whether `entry` matches consecutive segments of the test's path, suites and name, or a suite and name. */
export function matchesEntry(entry: string, { file, suites = [], name }: NamedTest): boolean {
  const expected = new Set([entry, stripEntryParameters(entry)].map(normalizeName).filter(Boolean));
  const pathSegments = file?.split("/") ?? [];
  const nameVariants = name === undefined ? [[]] : [[name], [stripParameters(name)]];
  const segmentLists = nameVariants.flatMap((last) => [
    [...pathSegments, ...suites, ...last],
    [...pathSegments, ...last],
    ...suites.map((suite) => [suite, ...last]),
    [pathSegments.at(-1)?.replace(/\.\w+$/, "") ?? "", ...suites, ...last],
  ]);
  return segmentLists.some((segments) =>
    segments.some((_, start) => {
      let joined = "";
      return segments.slice(start).some((segment) => {
        joined += segment;
        return expected.has(normalizeName(joined));
      });
    }),
  );
}

/** Returns whether `text` contains `entry`, under the same normalization. */
export function mentionsEntry(entry: string, text: string): boolean {
  const name = normalizeName(stripEntryParameters(entry.split(/::| > /).at(-1) ?? entry));
  return name !== "" && toAlphanumeric(text).includes(name);
}

/** Returns whether a runner may report a test of `definition` as `reportedName`. */
export function isNameOf({ name, path }: TestDefinition, reportedName: string): boolean {
  if (name === reportedName || name === stripParameters(reportedName)) return true;
  // AVA and Playwright prefix the name with its file or suites, as do RSpec and Minitest in other formats.
  if (reportedName.endsWith(` › ${name}`)) return true;
  if (path.endsWith(".rb")) return toAlphanumeric(reportedName).endsWith(toAlphanumeric(name));
  // Surefire reports `method(String)[1]`, and .NET may report `Namespace.Class.Method(value: 1)`.
  if (/\.(?:java|kt|cs)$/.test(path)) return `.${reportedName.replace(/[([].*/s, "")}`.endsWith(`.${name}`);
  const literals = name.split(PLACEHOLDER);
  if (literals.length === 1) return name.trim() === reportedName.trim();
  return new RegExp(`^${literals.map((literal) => RegExp.escape(literal)).join(".*")}$`, "s").test(reportedName);
}

/** Returns whether an annotation of `definition` lets a runner report the test without the method name. */
export function hasGeneratedName({ text }: TestDefinition): boolean {
  return /^\s*(?:@(?:DisplayName|ParameterizedTest|RepeatedTest|TestFactory)\b|\[.*\b(?:Display|Test)Name *=)/m.test(
    text,
  );
}
