import { type Block, getFullText, parseBlocks } from "./blocks.ts";
import { countFrontMatterLines } from "./front-matter.ts";
import { type FrontMatter, parseFrontMatter } from "./front-matter-fields.ts";

/** Limits parsing, because listing saved plans requires the title of every plan. */
const MAX_TITLE_SEARCH_LENGTH = 2000;

export function findFrontMatter([first]: readonly Block[]): FrontMatter | undefined {
  return first?.kind === "front-matter" ? parseFrontMatter(getFullText(first)) : undefined;
}

/** Returns the level-1 heading, the front matter title or the first block's text, in that order of preference. */
export function findTitle(text: string): string | undefined {
  const lines = text.startsWith("---") ? text.split(/\r?\n/) : [];
  const frontMatterLines = lines.splice(0, countFrontMatterLines(lines));
  const body = frontMatterLines.length > 0 ? lines.join("\n") : text;
  const blocks = parseBlocks(body.slice(0, MAX_TITLE_SEARCH_LENGTH)).filter((block) => block.text);
  const leadingBlocks = blocks.filter(({ kind }) => kind !== "verbatim").slice(0, 6);
  return (
    leadingBlocks.find((block) => block.kind === "heading" && block.level === 1)?.text ??
    findFrontMatter(parseBlocks(frontMatterLines.join("\n")))?.title ??
    (leadingBlocks[0] ?? blocks[0])?.text
  );
}
