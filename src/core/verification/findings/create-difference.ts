// Creates a `TestDifference` with the diff excerpts for the reviewer.
import type { Finding } from "../../state/trial-results.ts";
import { getBaseName } from "../../text.ts";
import type { TestDefinition } from "../test-files/test-definitions.ts";
import type { TestResult } from "../test-reports/test-report.ts";
import { createDefinitionExcerpt, createFileExcerpt, type TestChanges, type TestFileChange } from "./test-changes.ts";
import { stripParameters } from "./test-names.ts";
import type { TestDifference } from "./trial-data.ts";

const MAX_CAUSE_EXCERPTS = 3;

interface Subject {
  readonly result?: TestResult;
  readonly before?: TestDefinition;
  readonly after?: TestDefinition;
}

/** `side` is the version of the tests in which the runner reported `result`. */
export function locateResult(result: TestResult, side: "before" | "after", changes: TestChanges): Subject {
  const definition = changes.findDefinition(result, side);
  if (side === "after") {
    const edit = changes.changed.find(({ after }) => definition && after === definition);
    const before = edit?.before ?? changes.before.find(({ body }) => body === definition?.body);
    return { result, before, after: definition };
  }
  const sameBody = changes.after.filter(({ body }) => body === definition?.body);
  const unedited = sameBody.find(({ name }) => name === definition?.name) ?? sameBody[0];
  const change = changes.findChange(definition);
  return { result, before: definition, after: change ? change.after : unedited };
}

export function createTestDifference(
  kind: Finding["kind"],
  { result, before, after }: Subject,
  changes: TestChanges,
  message: string | undefined = result?.message,
): TestDifference {
  const definition = after ?? before;
  const file = definition?.path ?? result?.file;
  const isParent = before !== undefined && result?.suites.includes(before.name) === true;
  const test = (isParent ? `${before.name}/${result?.name}` : result?.name) ?? definition?.name;
  const isEdited = before?.body !== after?.body;
  const causes = isEdited ? [] : findCauses(file, `${message} ${definition?.text}`, changes);
  const excerpts = [
    ...causes.slice(0, MAX_CAUSE_EXCERPTS).map(createFileExcerpt),
    ...(definition ? [createDefinitionExcerpt(before, after)] : []),
  ];
  const definitionNames = [before, after].flatMap((each) => (each ? { file: each.path, name: each.name } : []));
  return {
    kind,
    test,
    file,
    line: definition?.line ?? result?.line,
    isDeleted: (before && !after) || undefined,
    causes: causes.length > 0 ? causes.map(({ path }) => path) : undefined,
    message,
    excerpts,
    subject: definition
      ? JSON.stringify([file, definition.name, after?.line])
      : JSON.stringify([file, result?.suites, stripParameters(test ?? "")]),
    names: [...(result ? [result] : []), ...definitionNames],
    fingerprint: [after?.body, ...causes.map((cause) => cause.after)].join("\0"),
  };
}

export function createFileDifference(kind: Finding["kind"], change: TestFileChange, message?: string): TestDifference {
  const { path: file, after = "" } = change;
  const excerpt = createFileExcerpt(change);
  const line = change.role === "inline" ? undefined : excerpt.hunks[0]?.newStart;
  const isDeleted = change.after === undefined || undefined;
  return {
    kind,
    file,
    line,
    isDeleted,
    message,
    excerpts: [excerpt],
    subject: file,
    names: [{ file }],
    fingerprint: after,
  };
}

/** Returns the changed files that can alter the result of an unedited test in `testFile`. `hints` may name them. */
function findCauses(testFile: string | undefined, hints: string, changes: TestChanges): TestFileChange[] {
  const hasTests = ({ path }: TestFileChange): boolean => changes.after.some((each) => each.path === path);
  const getStem = (path: string): string => getBaseName(path).replace(/(?<=.)\..*/, "");
  const ownFile = changes.files.filter(({ path }) => path === testFile);
  const supportFiles = changes.files.filter(
    (file) => file.path !== testFile && file.role !== "inline" && !hasTests(file),
  );
  const related = supportFiles.filter(
    ({ path }) => (testFile !== undefined && getStem(path) === getStem(testFile)) || hints.includes(getStem(path)),
  );
  const candidates = [
    [...ownFile.filter((file) => changes.hasSupportChange(file)), ...related],
    supportFiles.filter(({ before }) => before !== undefined),
    [...ownFile, ...supportFiles],
    changes.files,
  ];
  return [...(candidates.find((files) => files.length > 0) ?? [])];
}
