import { type ChangedFile, decodeContent, type WorkspaceFile } from "../test-files/classify-file.ts";
import { findInlineTests, findRoleRule } from "../test-files/file-roles.ts";
import type { TrialRun } from "../trials/trial-run.ts";
import type { BuildChanges } from "../trials/trials.ts";
import type { SourceChange } from "./mutant.ts";

const MAX_FILE_BYTES = 512 * 1024;
const FILE_TYPE_MASK = 0o170000;
const REGULAR_FILE = 0o100000;

/** Returns the changed files that are neither tests nor configuration. A source file may have tests inside it. */
export function selectImplementationFiles(
  { files, isOtherTestFile }: Pick<BuildChanges, "files" | "isOtherTestFile">,
  control: TrialRun,
): ChangedFile[] {
  const reportedPaths = new Set(control.tests.map(({ file }) => file));
  return files.filter(({ path, current }) => {
    const rule = findRoleRule(path);
    if (rule) return rule.role === "test" && rule.part !== undefined;
    return (
      !isOtherTestFile(path) && (!reportedPaths.has(path) || findInlineTests(path, () => decodeContent(current)) !== "")
    );
  });
}

/** Returns the change of `file`, unless a version is large, not a regular file, or not UTF-8 text. */
export function toSourceChange({ path, earlier, current }: ChangedFile): SourceChange | undefined {
  const [before, after] = [decodeSource(earlier), decodeSource(current)];
  return before === undefined || after === undefined ? undefined : { path, before, after };
}

function decodeSource(file: WorkspaceFile | undefined): string | undefined {
  if (!file) return "";
  const { bytes, mode } = file;
  if ((mode & FILE_TYPE_MASK) !== REGULAR_FILE || bytes.length > MAX_FILE_BYTES || bytes.includes(0)) return undefined;
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    return undefined;
  }
}
