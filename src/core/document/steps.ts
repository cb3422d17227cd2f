import { type Block, getFullText } from "./blocks.ts";
import { isCheckedMark, stripCheckbox } from "./checkboxes.ts";
import { hasFilesLine, removeFilesLines } from "./files/declared.ts";
import type { FrontMatter } from "./front-matter-fields.ts";
import type { Outline } from "./outline.ts";
import { findStepCandidates, type StepCandidate } from "./steps/candidates.ts";
import { selectStepSeries } from "./steps/select-series.ts";
import { groupIntoSeries, type StepSeries } from "./steps/series.ts";
import { findStepSources } from "./steps/source.ts";
import { removeTestsLines } from "./test-declarations.ts";

export interface Step {
  /** The step's heading or first paragraph, without its number, checkbox, `Files:` line and `Tests:` line. */
  readonly text: string;
  /** The block index. Steps in the same paragraph or in front matter share one index. */
  readonly block: number;
  /** True if the step and its nested blocks have at least one checkbox and all of them are checked (`[x]`). */
  readonly done: boolean;
}

/** Returns the steps of a plan, selected by section role if the titles are recognized and by structure otherwise. */
export function findSteps(
  text: string,
  blocks: readonly Block[],
  outline: Outline,
  frontMatter: FrontMatter | undefined,
): Step[] {
  const allSeries = groupIntoSeries(findStepCandidates(blocks, outline));
  // Numbered lists with `Files:` lines are the format that the prompt requests, so they need no heuristics.
  const declared = allSeries.filter((series) => declaresFiles(series, blocks));
  if (declared.length === 0 && frontMatter?.steps.length)
    return frontMatter.steps.map((step) => ({ ...step, block: 0 }));

  const chosen =
    declared.length > 0 ? declared : [selectStepSeries(allSeries, (candidate) => scoreCandidate(candidate, blocks))];
  const steps = chosen
    .flatMap((series) => series?.members ?? [])
    .filter((candidate) => !isRisksHeading(candidate))
    .map((candidate) => ({ text: getStepText(candidate, blocks), block: candidate.block }))
    .filter((step) => step.text !== "");
  const sources = findStepSources(text.split("\n"), blocks, outline, steps);
  return steps.map((step, index) => {
    const checkboxes = sources[index]?.checkboxes ?? [];
    return { ...step, done: checkboxes.length > 0 && checkboxes.every(({ mark }) => isCheckedMark(mark)) };
  });
}

/** Excludes a list below a numbered heading such as "Step 2", because that list contains the step's details. */
function declaresFiles({ first, members }: StepSeries, blocks: readonly Block[]): boolean {
  if (first.form !== "numbered" || first.parentSection?.numbering) return false;
  return members.some(({ block }) => getBlockWithChildren(block, blocks).some(hasFilesLine));
}

function getBlockWithChildren(start: number, blocks: readonly Block[]): Block[] {
  let end = start + 1;
  while (blocks[end]?.depth) end++;
  return blocks.slice(start, end);
}

/** A language-independent score: 0 for a question or a lone code span, 3 if a path is mentioned, otherwise 1. */
function scoreCandidate({ text, block }: StepCandidate, blocks: readonly Block[]): number {
  if (/[?？؟]$/.test(text) || /^`[^`]*`$/.test(text)) return 0;
  return getBlockWithChildren(block, blocks).some((nestedBlock) => /\w\/\w|\w\w\.[a-z]{1,4}\b/.test(nestedBlock.text))
    ? 3
    : 1;
}

/** Detects a heading such as "4. Risks" that continues the numbering of the steps. */
function isRisksHeading({ label, ownSection, text }: StepCandidate): boolean {
  return label === "" && ownSection?.role === "risks" && /^\S+(?:$| and | & )/.test(text);
}

function getStepText({ text, block }: StepCandidate, blocks: readonly Block[]): string {
  // An item that starts with a code block has no text, so use its first non-empty nested block.
  const stepText =
    removeFilesLines(removeTestsLines(text)) ||
    text ||
    getBlockWithChildren(block, blocks).map(getFullText).find(Boolean);
  // The text of a heading or table cell still includes its checkbox.
  return stripCheckbox(stepText ?? "");
}
