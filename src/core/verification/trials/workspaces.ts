// Determines the contents of each trial's workspace.
import { getBaseName } from "../../text.ts";
import type { TestFileChange } from "../findings/test-changes.ts";
import {
  type ChangedFile,
  type ClassifiedFile,
  classifyFile,
  decodeContent,
  type WorkspaceFile,
} from "../test-files/classify-file.ts";
import { findInlineTests, findRoleRule, isTestProgram } from "../test-files/file-roles.ts";
import { stripFormatting } from "../test-files/test-definitions.ts";

/** How a workspace differs from the project: the content of each path, or `undefined` to remove the file. */
export type FileReplacements = ReadonlyMap<string, WorkspaceFile | undefined>;

export interface FileClassifier {
  readonly checks: readonly string[];
  /** Returns whether a runner reports `path` or a check runs it, although it matches no test file pattern. */
  isOtherTestFile(path: string): boolean;
}

/** The files that differ between an earlier time and now, divided into implementation, tests and configuration. */
export class ChangeSet {
  readonly #files: readonly ClassifiedFile[];
  readonly #classifier: FileClassifier;

  constructor(files: readonly ChangedFile[], classifier: FileClassifier) {
    this.#classifier = classifier;
    this.#files = files.map((file) => {
      const rule = findRoleRule(file.path);
      return classifyFile(file, rule?.role ?? (classifier.isOtherTestFile(file.path) ? "test" : undefined), rule?.part);
    });
  }

  get testChanges(): TestFileChange[] {
    return this.#files.flatMap(({ testChanges }) => testChanges);
  }

  /** Returns whether any test or configuration differs by more than its formatting. */
  get hasTestEdits(): boolean {
    return this.testChanges.some(
      ({ path, role, before, after }) =>
        role !== "inline" &&
        (!isTestProgram(path) ||
          path.endsWith(".py") ||
          stripFormatting(before ?? "\0") !== stripFormatting(after ?? "\0")),
    );
  }

  hasInlineTests(path: string): boolean {
    return (
      findInlineTests(path, () => decodeContent(this.#files.find(({ file }) => file.path === path)?.file.current)) !==
      ""
    );
  }

  revertAll(): FileReplacements {
    return this.#select(({ file }) => file.earlier);
  }

  /** Keeps configuration changes, which changed tests may need. If no test changed, reverts the configuration too. */
  revertImplementation(): FileReplacements {
    const hasChangedTests = this.testChanges.some(({ role }) => role === "test");
    return hasChangedTests ? this.#select((each) => each.withoutImplementation) : this.revertAll();
  }

  revertConfiguration(): FileReplacements {
    return this.#select(({ file, testChanges, withEarlierTests }) =>
      testChanges.some(({ role }) => role === "configuration") ? withEarlierTests : file.current,
    );
  }

  /** Keeps a new test file that a check or `implementation` references, since removing it would break the reference. */
  revertTests(implementation: ChangeSet = this): FileReplacements {
    const sources = implementation.#files.filter(
      ({ file, withoutImplementation }) => withoutImplementation !== file.current,
    );
    let sourceTexts: readonly string[] | undefined;
    const isNeeded = (path: string): boolean => {
      sourceTexts ??= sources.map(({ file }) => decodeContent(file.current));
      const importPath = path
        .split("/")
        .slice(-2)
        .join("/")
        .replace(/(?<=[^/])\.\w+$/, "");
      return (
        this.#classifier.checks.some((check) => check.includes(getBaseName(path))) ||
        sourceTexts.some((text) => text.includes(importPath))
      );
    };
    return this.#select(({ file, withEarlierTests, testChanges }) =>
      !file.earlier && testChanges[0]?.role === "test" && isNeeded(file.path) ? file.current : withEarlierTests,
    );
  }

  #select(getContent: (file: ClassifiedFile) => WorkspaceFile | undefined): FileReplacements {
    return new Map(
      this.#files.flatMap((each) =>
        getContent(each) === each.file.current ? [] : [[each.file.path, getContent(each)]],
      ),
    );
  }
}
