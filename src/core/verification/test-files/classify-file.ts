// Divides the change of one file into implementation, and tests or configuration.
import type { TestFileChange } from "../findings/test-changes.ts";
import type { FilePart } from "./file-parts.ts";
import { type FileRole, findInlineTests } from "./file-roles.ts";

export interface WorkspaceFile {
  readonly bytes: Uint8Array;
  /** The `stat` mode, with the file type. The bytes of a symbolic link are its target. */
  readonly mode: number;
}

/** `current` or `earlier` is absent if the file does not exist in that version. */
export interface ChangedFile {
  /** Relative to the workspace root. */
  readonly path: string;
  readonly current?: WorkspaceFile;
  /** The content with only the build's changes reverted. */
  readonly earlier?: WorkspaceFile;
}

/** A version whose content equals `file.current` references that same object. */
export interface ClassifiedFile {
  readonly file: ChangedFile;
  readonly withoutImplementation: WorkspaceFile | undefined;
  readonly withEarlierTests: WorkspaceFile | undefined;
  readonly testChanges: readonly TestFileChange[];
}

export const decodeContent = (content: WorkspaceFile | undefined): string => new TextDecoder().decode(content?.bytes);

/** With `part`, only that part of the file has the `role`. */
export function classifyFile(file: ChangedFile, role: FileRole | undefined, part?: FilePart): ClassifiedFile {
  if (role === undefined) return classifySource(file, decodeContent);
  const testChanges = [describeChange(file, role, decodeContent)];
  const wholeFile = { file, withoutImplementation: file.current, withEarlierTests: file.earlier, testChanges };
  try {
    if (!part) return wholeFile;
    return role === "test" ? classifySourceWithTests(file, part) : classifyManifest(wholeFile, part);
  } catch {
    // A file that does not parse is configuration as a whole, or source with tests that cannot be separated.
    return role === "test" ? classifySource(file, decodeContent) : wholeFile;
  }
}

type Decode = (content: WorkspaceFile | undefined) => string;

function describeChange(
  { path, current, earlier }: ChangedFile,
  role: TestFileChange["role"],
  decode: Decode,
): TestFileChange {
  return { path, role, before: earlier && decode(earlier), after: current && decode(current) };
}

function classifySource(file: ChangedFile, decodeCode: Decode): ClassifiedFile {
  const change = describeChange(file, "inline", (content) => findInlineTests(file.path, () => decodeCode(content)));
  const testChanges = (change.before ?? "") === (change.after ?? "") ? [] : [change];
  return { file, withoutImplementation: file.earlier, withEarlierTests: file.current, testChanges };
}

function classifyManifest(wholeFile: ClassifiedFile, part: FilePart): ClassifiedFile {
  const { current, earlier } = wholeFile.file;
  const [currentText, earlierText] = [decodeContent(current), decodeContent(earlier)];
  if (part.extract(currentText) === part.extract(earlierText)) return classifySource(wholeFile.file, decodeContent);
  // Replacing the part reformats the file, so the earlier bytes are used if nothing else changed.
  const changesOnlyPart = part.replace(currentText, earlierText) === part.replace(earlierText, earlierText);
  return current && !changesOnlyPart
    ? { ...wholeFile, withEarlierTests: replacePart(part, current, earlier) }
    : wholeFile;
}

function classifySourceWithTests(file: ChangedFile, part: FilePart): ClassifiedFile {
  const { current, earlier } = file;
  const decodeCode: Decode = (content) => part.replace(decodeContent(content), "");
  const source = classifySource(file, decodeCode);
  const change = {
    ...describeChange(file, "test", (content) => part.extract(decodeContent(content))),
    isInSource: true,
  };
  if ((change.before ?? "").trim() === (change.after ?? "").trim()) return source;
  const testChanges = [change, ...source.testChanges];
  // The tests of a new or deleted file cannot be in a workspace that lacks the file.
  if (!current || !earlier) return { ...source, testChanges };
  return {
    file,
    withoutImplementation: decodeCode(earlier) === decodeCode(current) ? current : replacePart(part, earlier, current),
    withEarlierTests: replacePart(part, current, earlier),
    testChanges,
  };
}

function replacePart(
  part: FilePart,
  content: WorkspaceFile,
  source: WorkspaceFile | undefined,
): WorkspaceFile | undefined {
  const text = part.replace(decodeContent(content), decodeContent(source));
  return text ? { ...content, bytes: new TextEncoder().encode(text) } : undefined;
}
