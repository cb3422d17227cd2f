import nodePath from "node:path";

export const toPosixPath = (path: string): string => path.replaceAll(nodePath.sep, "/");

/** Returns the POSIX path of `file` relative to `directory`, or `undefined` if it is outside, as on another drive. */
export function getRelativePathInside(directory: string, file: string, path = nodePath): string | undefined {
  const relativePath = path.relative(directory, file).replaceAll(path.sep, "/");
  return relativePath.split("/")[0] === ".." || path.isAbsolute(relativePath) ? undefined : relativePath;
}
