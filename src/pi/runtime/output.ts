import { writeSync } from "node:fs";
import type { Label } from "../../core/report/labels.ts";
import { escapeInvisibleCharacters, getErrorMessage } from "../../core/text.ts";
import { MESSAGE_TYPES } from "./conversation/messages.ts";
import type { PiSession } from "./session.ts";

const STDOUT = 1;

/**
 * Shows `text` as a notification (interactive), on standard output (print mode) or as a message (JSON mode). Pi stores
 * that message in the session file, so in JSON mode `text` must not contain lines of git-ignored files.
 */
export function showReport(session: PiSession, text: string): void {
  if (session.isInteractive) {
    session.notify(text);
    return;
  }
  const isPrinted = session.ctx.mode === "print";
  if (isPrinted) writeToStdout(text, "report");
  // In print mode a placeholder keeps Pi from printing the last assistant message below the report.
  const content = isPrinted ? "pi-plan printed a report to standard output." : text;
  session.pi.sendMessage({ customType: MESSAGE_TYPES.report, content, display: !isPrinted }, { triggerTurn: false });
}

/** Shows a success as a report. Any other `tone` is a notification, and fails a non-interactive run. */
export function showOutcome(session: PiSession, { text, tone }: Label): void {
  if (tone === "success") showReport(session, text);
  else if (session.isInteractive) session.notify(text, tone === "error" ? "error" : "warning");
  else failRun(text);
}

/** Writes `text` to file descriptor 1, because Pi redirects `process.stdout` to stderr in print mode. */
export function writeToStdout(text: string, description: string): void {
  const escaped = process.stdout.isTTY ? escapeInvisibleCharacters(text) : text;
  const bytes = Buffer.from(escaped.endsWith("\n") ? escaped : `${escaped}\n`);
  try {
    for (let written = 0; written < bytes.length;) written += writeChunk(bytes, written);
  } catch (error) {
    failRun(`the ${description} could not be written to standard output (${getErrorMessage(error)}).`);
  }
}

/** Returns the number of bytes written. If the pipe is full (`EAGAIN`), sleeps for 1 ms and returns 0. */
function writeChunk(bytes: Buffer, offset: number): number {
  try {
    return writeSync(STDOUT, bytes, offset);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EAGAIN") throw error;
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    return 0;
  }
}

export function failRun(message: string): void {
  process.stderr.write(`pi-plan: ${message}\n`);
  process.exitCode = 1;
}
