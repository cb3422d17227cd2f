import { mkdir, readdir, stat } from "node:fs/promises";
import path from "node:path";
import { PlanDocument } from "../core/document/document.ts";
import type { Label } from "../core/report/labels.ts";
import type { SavedPlan } from "../core/report/plan-catalog.ts";
import { formatCount, formatSingleLine, getErrorMessage } from "../core/text.ts";
import { createFileAtomic } from "../fs/atomic-write.ts";
import { canonicalizePath, canonicalizePlannedFiles, expandHome, toProjectPath } from "../fs/canonical-paths.ts";
import { computeFileFingerprint, isModifiedAfter } from "./file-changes.ts";
import { normalizeLineEndings, readPlanFile, resolvePlanFilePath } from "./plan-file.ts";
import { readSavedPlanMetadata, type SavedComment, writeSavedPlanMetadata } from "./saved-plan-metadata.ts";

interface SaveDirectories {
  readonly plansDir: string;
  readonly cwd: string;
  readonly agentDir: string;
}

const MAX_SLUG_CHARACTERS = 48;

const resolvePlansDirectory = (plansDir: string, cwd: string): string => path.resolve(cwd, expandHome(plansDir));

/** Saves `document` and its unsent `comments` without overwriting any file. Resolves to a status message. */
export async function savePlan(
  document: PlanDocument,
  comments: readonly SavedComment[],
  { plansDir, cwd, agentDir }: SaveDirectories,
): Promise<Label> {
  const directory = resolvePlansDirectory(plansDir, cwd);
  let saved: { file: string; isNew: boolean };
  try {
    saved = await saveText(document, directory);
  } catch (error) {
    const cause = getErrorMessage(error);
    return {
      text: formatSingleLine(
        `Could not save the plan in ${toProjectPath(directory, cwd)} (${cause}). Check the plan.plansDir setting.`,
      ),
      tone: "error",
    };
  }
  const { file, isNew } = saved;
  const outcome = formatSingleLine(`${isNew ? "Saved" : "Already saved"} as ${toProjectPath(file, cwd)}`);
  try {
    const previousMetadata = isNew ? undefined : await readSavedPlanMetadata(file, document.text, agentDir);
    const fingerprints = isNew ? await computeFingerprints(document, cwd) : (previousMetadata?.fingerprints ?? {});
    await writeSavedPlanMetadata(file, document.text, agentDir, { comments: [...comments], fingerprints });
  } catch (error) {
    // Without fingerprints, change detection falls back to modification times, so warn only about lost comments.
    const detail = `without its ${formatCount(comments.length, "comment")} (${formatSingleLine(getErrorMessage(error))})`;
    if (comments.length > 0) return { text: `${outcome}, but ${detail}.`, tone: "warning" };
  }
  return { text: outcome, tone: "success" };
}

/** Writes the plan to `<date>-<slug>.md` in `directory`, adding a numeric suffix if that file has different content. */
async function saveText({ title, text }: PlanDocument, directory: string): Promise<{ file: string; isNew: boolean }> {
  const words = title.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? ["plan"];
  const slug = [...words.join("-")].slice(0, MAX_SLUG_CHARACTERS).join("").replace(/-$/, "");
  // The Swedish locale formats the local date as YYYY-MM-DD.
  const stem = path.join(directory, `${new Date().toLocaleDateString("sv")}-${slug}`);
  await mkdir(directory, { recursive: true });
  for (let copyNumber = 1; ; copyNumber++) {
    const file = `${stem}${copyNumber > 1 ? `-${copyNumber}` : ""}.md`;
    if (await createFileAtomic(file, text)) return { file, isNew: true };
    if ((await readPlanFile(file)).text === normalizeLineEndings(text)) return { file, isNew: false };
  }
}

async function computeFingerprints({ files }: PlanDocument, cwd: string): Promise<Record<string, string>> {
  const fingerprints = new Map<string, string>();
  for (const planned of canonicalizePlannedFiles(files, cwd)) {
    const fileFingerprint = await computeFileFingerprint(planned.path, cwd);
    if (fileFingerprint) fingerprints.set(planned.path, fileFingerprint);
  }
  return Object.fromEntries(fingerprints);
}

/** Lists the Markdown files in `plansDir` that are valid plans, newest first. Rejects if `plansDir` is unreadable. */
export async function listSavedPlans(plansDir: string, cwd: string): Promise<SavedPlan[]> {
  const directory = resolvePlansDirectory(plansDir, cwd);
  const names = await readdir(directory, { recursive: true }).catch((error: NodeJS.ErrnoException) => {
    if (error.code === "ENOENT") return [];
    throw new Error(
      `Could not list ${toProjectPath(directory, cwd)} (${error.message}). Check the plan.plansDir setting.`,
    );
  });
  const plans: SavedPlan[] = [];
  for (const name of names.filter((name) => /\.(?:md|markdown)$/i.test(name))) {
    const file = path.join(directory, name);
    const [{ text }, savedAt] = await Promise.all([readPlanFile(file), getModificationTime(file)]);
    if (text && savedAt !== undefined) plans.push({ file, document: new PlanDocument(text), savedAt });
  }
  return plans.sort((a, b) => b.savedAt - a.savedAt || b.file.localeCompare(a.file));
}

export interface OpenedPlan {
  readonly name: string;
  readonly text: string;
  /** The comments that were unsent when the plan was saved. */
  readonly comments: readonly SavedComment[];
  /** The planned paths that have changed since the plan was saved. */
  readonly outdated: readonly string[];
  /** Set if the file's encoding was guessed. */
  readonly warning?: string;
  readonly problem?: undefined;
}

/** Reads the plan and its metadata at the user's path `input`. `problem` is a clause without a final period. */
export async function openPlan(
  input: string,
  cwd: string,
  agentDir: string,
): Promise<OpenedPlan | { readonly problem: string }> {
  const file = resolvePlanFilePath(input, cwd);
  const name = formatSingleLine(toProjectPath(file, cwd) || ".");
  const result = await readPlanFile(file);
  if (result.text === undefined) return { problem: `${name} ${result.problem}` };
  const paths = canonicalizePlannedFiles(new PlanDocument(result.text).files, cwd).map((planned) => planned.path);
  return {
    name,
    text: result.text,
    comments: await readSavedComments(file, result.text, agentDir),
    outdated: await findFilesChangedSinceSave(file, paths, cwd, agentDir),
    warning:
      result.guessedEncoding &&
      `${name} is not valid Unicode and was decoded as ${result.guessedEncoding}. Check its non-ASCII characters.`,
  };
}

/** Returns the comments that were unsent when `file` was saved with exactly `text`. */
export async function readSavedComments(file: string, text: string, agentDir: string): Promise<SavedComment[]> {
  return (await readSavedPlanMetadata(file, text, agentDir))?.comments ?? [];
}

/** Returns the canonical `paths` that changed since `file` was saved, by fingerprint if stored, otherwise by mtime. */
export async function findFilesChangedSinceSave(
  file: string,
  paths: readonly string[],
  cwd: string,
  agentDir: string,
): Promise<string[]> {
  const [{ text }, savedAt] = await Promise.all([readPlanFile(file), getModificationTime(file)]);
  if (!text || savedAt === undefined) return [];
  const fingerprints = new Map(Object.entries((await readSavedPlanMetadata(file, text, agentDir))?.fingerprints ?? {}));
  const changed: string[] = [];
  for (const planned of paths) {
    const before = fingerprints.get(planned);
    if (before ? before !== (await computeFileFingerprint(planned, cwd)) : await isModifiedAfter(savedAt, planned, cwd))
      changed.push(planned);
  }
  return changed;
}

async function getModificationTime(file: string): Promise<number | undefined> {
  return (await stat(file).catch(() => undefined))?.mtimeMs;
}

/** Returns whether `file`, absolute or relative to `cwd`, has the directory and the name of a saved plan. */
export function isSavedPlanPath(file: string, plansDir: string, cwd: string): boolean {
  const name = path.basename(file);
  if (!/^\d{4}-\d\d-\d\d-.+\.md$/.test(name)) return false;
  return canonicalizePath(file, cwd) === canonicalizePath(path.join(resolvePlansDirectory(plansDir, cwd), name), cwd);
}
