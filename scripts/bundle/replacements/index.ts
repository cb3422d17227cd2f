// Redirects some imports of Ink and of ink-markdown, which targets Ink 3. The bundle and the tests both use this table,
// so the tests run the shipped code.
import { createRequire } from "node:module";
import path from "node:path";

const here = import.meta.dirname;
const inkMarkdown = createRequire(import.meta.url).resolve("ink-markdown");
const markedTerminal = path.dirname(createRequire(inkMarkdown).resolve("marked-terminal"));

const REPLACEMENTS = [
  // ink-markdown is CommonJS, and `require` cannot load Ink's index, which uses top-level await.
  { importer: "ink-markdown", name: "ink", file: path.join(here, "ink-text.ts") },
  // ink-markdown renders only prose, so loading highlight.js and the emoji table would needlessly delay the first
  // review. The CommonJS build of marked-terminal inlines them; its ES module imports them.
  { importer: "ink-markdown", name: "marked-terminal", file: path.join(markedTerminal, "index.js") },
  { importer: "marked-terminal", name: "cli-highlight", file: path.join(here, "plain-text.ts") },
  { importer: "marked-terminal", name: "node-emoji", file: path.join(here, "plain-text.ts") },
  // Character widths must match Pi's, because Pi renders the lines. Pi's function is also faster.
  { importer: "ink", name: "string-width", file: path.join(here, "pi-width.ts") },
  { importer: "widest-line", name: "string-width", file: path.join(here, "pi-width.ts") },
];

export const REPLACED_IMPORTS = new RegExp(`^(${REPLACEMENTS.map(({ name }) => name).join("|")})$`);

/** Returns the replacement file for the import of `name` by `importer` (a path or URL), if there is one. */
export function findReplacement(name: string, importer: string): string | undefined {
  const [, importingPackage] = /.*[\\/]node_modules[\\/]([^\\/]+)/.exec(importer) ?? [];
  return REPLACEMENTS.find((row) => row.name === name && row.importer === importingPackage)?.file;
}
