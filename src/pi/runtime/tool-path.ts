import { lstatSync } from "node:fs";

const UNICODE_SPACES = /[\u00a0\u2000-\u200a\u202f\u205f\u3000]/g;

/** If `file` does not exist, returns the first existing Unicode variant, which Pi's `read` and `edit` would open. */
export function findUnicodePathVariant(file: string): string | undefined {
  if (pathExists(file)) return undefined;
  return [file, file.replace(UNICODE_SPACES, " ")].flatMap(getMacOsPathVariants).find(pathExists);
}

function getMacOsPathVariants(file: string): string[] {
  const decomposed = file.normalize("NFD");
  const curlyQuoted = [file, decomposed].map((each) => each.replaceAll("'", "\u2019"));
  return [file, file.replace(/ ([AP]M\.)/gi, "\u202f$1"), decomposed, ...curlyQuoted];
}

function pathExists(file: string): boolean {
  return lstatSync(file, { throwIfNoEntry: false }) !== undefined;
}
