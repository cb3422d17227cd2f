import type { Block } from "./blocks.ts";
import { findMentions } from "./paths/mentions.ts";
import { isPath } from "./paths/names.ts";

/** Matches `:12`, `:12-20`, `::test_name`, `#L12` or `(12,3)` after a file name. */
const LOCATION_SUFFIX = /(?::[\w:,.–-]*|#[\w-]*|\(\d[\d,]*\))$/;
/** Matches the prefix of Pi's `@src/a.ts` and of the import alias `@/a.ts`, but not of `@scope/package`. */
const FILE_REFERENCE = /^@\/?(?=.*\.\w+$)/;
const PATH_CHARACTERS = /^(?:[A-Za-z]:\/)?(?![$-])[\p{L}\p{M}\d _.@+~$*?/()[\]-]+$/u;
const MAX_ALTERNATIVES = 16;

/** Returns the unique normalized file, directory and glob paths in `blocks`, in document order. */
export function findPaths(blocks: readonly Block[]): string[] {
  const names = blocks
    .flatMap(findMentions)
    .filter(({ text }) => /[./\\A-Z]/.test(text))
    .flatMap(({ text, markup }) => expandBraces(text).map((variant) => ({ name: normalizePath(variant), markup })))
    .filter(({ name }) => PATH_CHARACTERS.test(name) && !name.includes("//"));

  // `billing/invoices` could be a branch or a package. It counts as a path if another path contains `billing/`.
  const definitePaths = new Set(names.filter(({ name, markup }) => isPath(name, markup)));
  const directories = new Set([...definitePaths].flatMap(({ name }) => name.split("/").slice(0, -1).filter(Boolean)));
  const isInKnownDirectory = (name: string): boolean =>
    name.includes("/") && directories.has(name.slice(0, name.indexOf("/")));

  const paths = names.filter(
    (candidate) => definitePaths.has(candidate) || (candidate.markup === "code" && isInKnownDirectory(candidate.name)),
  );
  return [...new Set(paths.map(({ name }) => name.replace(/^\.\//, "")))];
}

function normalizePath(name: string): string {
  return name
    .replaceAll("\\", "/")
    .replace(LOCATION_SUFFIX, "")
    .replace(FILE_REFERENCE, "")
    .replace(/<[\w-]+>|\{[\w-]+\}/g, "*")
    .replace(/(?<=^|\/)(?:\.\.\.|…)(?=\/|$)/g, "**");
}

/** Expands `src/{a,b}.ts` to `src/a.ts` and `src/b.ts`, up to `MAX_ALTERNATIVES` results. */
function expandBraces(name: string): string[] {
  const parts = name.split(/\{([^{},]*,[^{}]*)\}/);
  return parts.reduce(
    (variants, part, index) => {
      const suffixes = index % 2 === 0 ? [part] : part.split(",");
      return variants.flatMap((prefix) => suffixes.map((suffix) => prefix + suffix)).slice(0, MAX_ALTERNATIVES);
    },
    [""],
  );
}
