import { existsSync, readFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { type ExtensionUIContext, getAgentDir } from "@earendil-works/pi-coding-agent";
import type { OverlayHandle } from "@earendil-works/pi-tui";
import { findPlanTextError } from "../../core/document/document.ts";
import type { Label } from "../../core/report/labels.ts";
import { escapeInvisibleCharacters, formatSingleLine, getErrorMessage } from "../../core/text.ts";
import {
  createTemporaryDirectory,
  removeTemporaryDirectory,
  unregisterTemporaryDirectory,
} from "../../fs/temporary-directories.ts";
import { readPlanFile } from "../../storage/plan-file.ts";
import { runEditor, type TerminalControl } from "./editor-process.ts";

export interface EditOptions {
  /** Pi's `externalEditor` setting. */
  readonly externalEditor?: string;
  readonly ui: Pick<ExtensionUIContext, "editor" | "notify">;
  readonly tui: TerminalControl;
  readonly overlay?: Pick<OverlayHandle, "setHidden">;
  /** Aborting this signal terminates the editor. */
  readonly signal: AbortSignal;
}

/** The edited, valid plan text, or a status message for the user. */
export type EditResult = { readonly text: string } | { readonly note: Label };

/** An editor that exits faster than this has probably opened the file in a separate window. */
const MIN_EDIT_DURATION_MS = 2_500;

const NO_CHANGE: EditResult = { note: { text: "No change.", tone: "muted" } };
const EARLY_EXIT_NOTE: Label = {
  text: "No change yet: the editor exited immediately. If its window is open, save there and press e again.",
  tone: "warning",
};

/** Temporary files that a separate editor window may still have open, keyed by their original text. */
const pendingFilesByText = new Map<string, string>();

/** Opens `text` in the configured external editor, or otherwise in Pi's built-in editor. Never rejects. */
export async function editPlanText(text: string, options: EditOptions): Promise<EditResult> {
  const editor = [options.externalEditor, process.env.VISUAL, process.env.EDITOR]
    .map((command) => (typeof command === "string" ? command.trim() : ""))
    .find(Boolean);
  try {
    return await (editor ? editInExternalEditor(editor, text, options) : editInBuiltinEditor(text, options));
  } catch (error) {
    return createFailure(getErrorMessage(error));
  }
}

function createFailure(errorMessage: string): EditResult {
  return { note: { text: formatSingleLine(`${errorMessage} The plan is unchanged.`), tone: "error" } };
}

/** Ignores line endings and surrounding whitespace, which editors change without user input. */
function isSameText(a: string, b: string): boolean {
  const normalize = (text: string): string => text.replace(/\r\n?/g, "\n").trim();
  return normalize(a) === normalize(b);
}

async function editInBuiltinEditor(text: string, { ui, overlay, signal }: EditOptions): Promise<EditResult> {
  // Pi's editor writes control characters to the terminal unescaped, and converts tabs to spaces.
  const escapedText = escapeInvisibleCharacters(text).replaceAll("\t", "    ");
  overlay?.setHidden(true);
  const edited = await ui.editor("Edit the plan", escapedText).finally(() => overlay?.setHidden(false));
  if (edited === undefined || signal.aborted || isSameText(edited, escapedText)) return NO_CHANGE;
  const errorMessage = findPlanTextError(edited);
  return errorMessage ? createFailure(`The edited text ${errorMessage}.`) : { text: edited };
}

async function editInExternalEditor(editor: string, text: string, options: EditOptions): Promise<EditResult> {
  const { ui, tui, signal } = options;
  const pendingFile = pendingFilesByText.get(text);
  pendingFilesByText.delete(text);
  if (pendingFile && isEdited(pendingFile, text)) return consumeEditedFile(pendingFile, text);

  const file = pendingFile && existsSync(pendingFile) ? pendingFile : await writeTemporaryFile(text);
  const startTime = performance.now();
  const failure = await runEditor(editor, file, tui, signal);
  if (!isEdited(file, text)) {
    if (!failure && performance.now() - startTime < MIN_EDIT_DURATION_MS) {
      pendingFilesByText.set(text, file);
      return { note: EARLY_EXIT_NOTE };
    }
    removeTemporaryFile(file);
    return failure ? createFailure(failure) : NO_CHANGE;
  }
  if (!failure) return consumeEditedFile(file, text);
  const errorMessage = `${failure} ${retainEditedFile(file)}`;
  // The review has closed, so it cannot display the error.
  if (signal.aborted) ui.notify(errorMessage, "warning");
  return createFailure(errorMessage);
}

async function writeTemporaryFile(text: string): Promise<string> {
  const file = path.join(createTemporaryDirectory(getAgentDir(), tmpdir(), "edit-"), "plan.md");
  try {
    await writeFile(file, text);
    return file;
  } catch (error) {
    removeTemporaryFile(file);
    throw new Error(`Could not write the plan to a temporary file for the editor (${getErrorMessage(error)}).`);
  }
}

function isEdited(file: string, text: string): boolean {
  return existsSync(file) && !isSameText(readFileSync(file, "utf8"), text.toWellFormed());
}

async function consumeEditedFile(file: string, original: string): Promise<EditResult> {
  const read = await readPlanFile(file);
  if (read.text === undefined && read.hasContent)
    return createFailure(`The edited file ${read.problem}. ${retainEditedFile(file)}`);
  removeTemporaryFile(file);
  if (read.text === undefined) return createFailure(`The edited file ${read.problem}.`);
  return isSameText(read.text, original) ? NO_CHANGE : { text: read.text };
}

/** Exempts `file` from pruning, and returns the sentence that gives the user its path. */
function retainEditedFile(file: string): string {
  unregisterTemporaryDirectory(getAgentDir(), path.dirname(file));
  return `Your edit is in ${file}.`;
}

/** Removes `file` and its directory synchronously, because Pi may be about to exit. */
function removeTemporaryFile(file: string): void {
  removeTemporaryDirectory(getAgentDir(), path.dirname(file));
}
