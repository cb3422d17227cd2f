// Descriptions of mutations. Each description completes "the tests still pass …".
import { formatCodeSpan, formatSingleLine } from "../../text.ts";

const MAX_CODE_LENGTH = 48;

const formatCode = (code: string): string =>
  formatCodeSpan(formatSingleLine(code.replace(/;\s*$/, ""), MAX_CODE_LENGTH));

export const describeReplacement = (original: string, replacement: string): string =>
  `with ${formatCode(replacement)} instead of ${formatCode(original)}`;

export const describeRemoval = (original: string): string => `without ${formatCode(original)}`;

export function describeRevert(removedText: string, addedText: string): string {
  if (removedText.trim() === "") return describeRemoval(addedText);
  return addedText.trim() === "" ? `with ${formatCode(removedText)} restored` : "with this change reverted";
}
