// Compilers such as tsc and javac do not delete the output of a removed source file, so a runner would still load it.
import { getBaseName } from "../../text.ts";

/** Returns the file name without its last extension, which a compiler keeps. */
export const getSourceStem = (path: string): string => getBaseName(path).replace(/(?<=.)\.\w+$/, "");

const isNamedAfter = (output: string, source: string): boolean =>
  new RegExp(`^${RegExp.escape(getSourceStem(source))}(?:\\$.*)?(?:\\.d)?\\.\\w+(?:\\.map)?$`).test(
    getBaseName(output),
  );

/** Returns the number of innermost directories that the two paths share. */
function countSharedDirectories(a: string, b: string): number {
  const [first = [], second = []] = [a, b].map((path) => path.split("/").reverse().slice(1));
  const mismatchIndex = first.findIndex((directory, index) => directory !== second[index]);
  return mismatchIndex < 0 ? first.length : mismatchIndex;
}

/** Returns the `ignoredFiles` that resemble one of `removedSources` more than any of `otherSources`. */
export function findStaleOutputs(
  ignoredFiles: readonly string[],
  removedSources: readonly string[],
  otherSources: readonly string[],
): string[] {
  return ignoredFiles.filter((output) => {
    const getScore = (sources: readonly string[]): number =>
      Math.max(
        -1,
        ...sources.filter((path) => isNamedAfter(output, path)).map((path) => countSharedDirectories(output, path)),
      );
    return getScore(removedSources) > getScore(otherSources);
  });
}
