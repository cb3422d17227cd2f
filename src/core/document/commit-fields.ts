// The parts of a plan that a commit message and a pull request description quote.
import { getFullText } from "./blocks.ts";
import type { PlanDocument } from "./document.ts";

const COMMIT_LINE = /^(?:\*\*)?Commit(?:\*\*)?[:：](?:\*\*)?[ \t]*(\S.*)$/im;
const FIELD_LINE = /^[ \t]*(?:[-*+] )?(?:\*\*)?(?:Commit|Files?|Tests?)(?:\*\*)?[:：].*\n?/gim;
const INLINE_FIELD = /(?<=\s)\(?(?:\*\*)?(?:Commit|Files?|Tests)(?:\*\*)?[:：].*/gs;
const GOAL_TITLE = /^\W*(?:goals?|objectives?|purpose|summary|overview)\b/i;

/** Returns the text of the plan's `Commit:` line. A line inside a list is used only if it is the sole match. */
export function findCommitSubject({ blocks }: PlanDocument): string | undefined {
  const matches = blocks.flatMap((block) => {
    const isProse = block.quoteDepth === 0 && (block.kind === "paragraph" || block.kind === "item");
    const subject = isProse && COMMIT_LINE.exec(getFullText(block))?.[1];
    return subject ? { subject, isTopLevel: block.kind === "paragraph" && block.depth === 0 } : [];
  });
  const match = matches.find(({ isTopLevel }) => isTopLevel) ?? (matches.length === 1 ? matches[0] : undefined);
  return match?.subject.trim().replace(/^(`+|")((?:(?!\1).)+)\1$/, "$2");
}

/** Returns the Markdown of the goal section, or else of the introduction or of a first section that has no role. */
export function findGoal({ text, blocks, outline: { sections } }: PlanDocument): string {
  const lines = text.split(/\r?\n/);
  const readSection = (start: number): string => {
    const end = blocks.find(({ kind }, index) => index >= start && kind === "heading");
    const body = lines.slice((blocks[start]?.line ?? lines.length + 1) - 1, end && end.line - 1).join("\n");
    return body
      .replace(FIELD_LINE, "")
      .replace(/\n{3,}/g, "\n\n")
      .trim();
  };
  const headings = sections.filter(({ block }) => blocks[block]?.kind === "heading");
  const goal = headings.find(({ title }) => GOAL_TITLE.test(title));
  if (goal) return readSection(goal.block + 1);
  const firstItemIndex = blocks.findIndex(({ kind }) => kind === "item");
  const introduction = blocks
    .slice(0, sections[0]?.block ?? Math.max(0, firstItemIndex))
    .flatMap((block) => (block.kind === "paragraph" ? getFullText(block).replace(FIELD_LINE, "").trim() || [] : []));
  const [first, second] = headings;
  if (introduction.length > 0 || !first || !second) return introduction.join("\n\n");
  return first.numbering || (first.role && first.role !== "topic") ? "" : readSection(first.block + 1);
}

/** Returns a step's Markdown on one line, without its `Files:`, `Tests:` and `Commit:` fields. */
export function stripStepFields(text: string): string {
  return text.replace(FIELD_LINE, "").replace(INLINE_FIELD, "").replace(/\s+/g, " ").trim();
}
