// Detects a build with no effective changes, which passing checks cannot verify.
import type { Plan } from "../state/state.ts";
import { NOT_VERIFIED_REASONS } from "./verdict.ts";

/** The files that currently differ because of the build. */
export interface ChangedFiles {
  /** The paths of the files with a change that is attributed to the build. */
  readonly attributedPaths: readonly string[];
  readonly hasUnattributedChanges: boolean;
  /** Resolves to the current text of `path`, or to `undefined` if it cannot be a plan. */
  readPlanText(path: string): Promise<string | undefined>;
}

const TEXT_FILE = /(?:\.(?:md|markdown|mdc|mdx|txt)|(?:^|\/)[^./]+)$/i;
/** Checkboxes, checkmark symbols, the `status` of a front matter task, and white space. */
const PROGRESS_MARKS = /\[[^\]\n]?\]|[✅✓✔☑☐]\ufe0f?|\bstatus: *[\w"'-]+|\s/gu;

/** Returns why the build has no effective changes, or `undefined` if it has some or recording was incomplete. */
export async function getNoChangesReason({ build, versions }: Plan, files: ChangedFiles): Promise<string | undefined> {
  if (build?.missed?.length) return undefined;
  const planTexts = new Set(versions.map(({ document }) => stripProgressMarks(document.text)));
  for (const path of [...files.attributedPaths, ...(build?.unlogged ?? []).map(({ path, at = path }) => at)]) {
    const text = TEXT_FILE.test(path) ? await files.readPlanText(path) : undefined;
    if (text === undefined || !planTexts.has(stripProgressMarks(text))) return undefined;
  }
  return files.hasUnattributedChanges ? NOT_VERIFIED_REASONS.unattributedOnly : NOT_VERIFIED_REASONS.noChanges;
}

function stripProgressMarks(text: string): string {
  return text.replace(PROGRESS_MARKS, "");
}
