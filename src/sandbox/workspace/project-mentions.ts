// Finds the project's absolute path in a command. In a plain copy, that path resolves to the original files.
import path from "node:path";
import { convertGitBashPath } from "../../fs/canonical-paths.ts";
import { getRelativePathInside } from "../../fs/paths.ts";
import { resolveSymlinks } from "../../fs/symlinks.ts";

export interface MentionOptions {
  readonly project: string;
  readonly home: string;
  readonly platform?: NodeJS.Platform;
  readonly getRealPath?: (file: string) => string;
}

const HOME_VARIABLE = /(?<!\w)~(?=[\\/])|\$(?:env:)?(?:HOME|USERPROFILE)\b|\$\{(?:HOME|USERPROFILE)\}/gi;
const ABSOLUTE_PATH = /(?<![\w.})])(?:[a-z]:)?\/[^\s;&|()<>]+/gi;

/** Returns whether `command` references a project path: literally, relative to the home directory, or via a link. */
export function mentionsProjectPath(command: string, options: MentionOptions): boolean {
  const { project, home, platform = process.platform, getRealPath = resolveSymlinks } = options;
  const isWindows = platform === "win32";
  const expanded = command.replace(/["']/g, "").replace(HOME_VARIABLE, () => home);
  const [text, projectText] = isWindows
    ? [normalizeWindowsPaths(expanded), normalizeWindowsPaths(project)]
    : [expanded.replaceAll("\\", ""), project];
  const isInsideProject = (file: string): boolean =>
    getRelativePathInside(project, getRealPath(file), isWindows ? path.win32 : path.posix) !== undefined;
  return (
    command.includes(project) ||
    text.includes(projectText.replace(/['"]/g, "")) ||
    (text.match(ABSOLUTE_PATH) ?? []).some(isInsideProject)
  );
}

/** Normalizes every path in `text` to `c:/lower/case`. A backslash before a shell metacharacter is an escape. */
function normalizeWindowsPaths(text: string): string {
  return text
    .replace(/\\(?=[ ()&;])/g, "")
    .replace(/[\\/]+/g, "/")
    .replace(/(?<![\w.})]|\b[a-z]:)\/[^\s;&|()<>:]+/gi, (file) => convertGitBashPath(file, "win32"))
    .toLowerCase();
}
