import { getErrorMessage } from "../core/text.ts";

/** Returns the message of `error` without the system call and the temporary file's path. */
export function formatFileError(error: unknown): string {
  const message = getErrorMessage(error);
  if (/ENOSPC|EDQUOT|No space left|Out of diskspace|quota exceeded/.test(message)) return "the disk is full";
  return /^E[A-Z]+: ([^,]+),/.exec(message)?.[1] ?? message;
}
