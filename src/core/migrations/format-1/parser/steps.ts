import type { Block } from "./blocks.ts";
import { findPaths } from "./paths.ts";
import { findStepCandidates, type StepCandidate } from "./steps/candidates.ts";
import { isRisksTitle } from "./steps/section-roles.ts";
import { findSeries, type StepSeries } from "./steps/series.ts";

export interface Step {
  /** The step's heading or first paragraph, without its number and checkbox. */
  readonly text: string;
  /** The block index. Steps in the same paragraph share one index. */
  readonly block: number;
}

/** Returns the steps of a plan, selected by section role if the titles are recognized and by structure otherwise. */
export function findSteps(blocks: readonly Block[]): Step[] {
  const series = findSeries(findStepCandidates(blocks));
  const topSeries = mergeSectionParts(selectHighestScoring(series, getSeriesRank));
  const [steps = []] = topSeries.length > 1 ? selectHighestScoring(topSeries, scoreSeries) : topSeries;
  return steps
    .filter((step) => !isRiskHeading(step))
    .map(createStep)
    .filter(({ text }) => text !== "");
}

function selectHighestScoring<T>(options: readonly T[], getScore: (option: T) => number): T[] {
  const scores = options.map(getScore);
  const highest = scores.reduce((a, b) => Math.max(a, b), -Infinity);
  return options.filter((_, index) => scores[index] === highest);
}

function getSeriesRank({ role, first }: StepSeries): number {
  if (first.form === "bullet") return 1;
  return role === "steps" ? 3 : role === "work" ? 2 : 0;
}

/** Merges the lists of one section that restart below each subheading: "Backend 1. 2.", "Frontend 1. 2.". */
function mergeSectionParts(allSeries: readonly StepSeries[]): StepCandidate[][] {
  const mergedLists: StepCandidate[][] = [];
  const lastListByKey = new Map<string, StepCandidate[]>();
  for (const { first, members, role, section } of allSeries) {
    // Checkbox lists without a role are merged across sections.
    const sectionTitle = first.form === "task" && !role ? "" : section?.title;
    const key = `${first.form} ${first.label} ${sectionTitle}`;
    const mergedList = lastListByKey.get(key);
    const previous = mergedList?.at(-1);
    if (mergedList && previous && sectionTitle !== undefined && hasOwnTitle(first, previous)) {
      for (const member of members) mergedList.push(member);
    } else {
      const newList = [...members];
      lastListByKey.set(key, newList);
      mergedLists.push(newList);
    }
  }
  return mergedLists;
}

function hasOwnTitle(next: StepCandidate, previous: StepCandidate): boolean {
  return next.ancestors.at(-1) !== previous.ancestors.at(-1) || (next.caption?.title.startsWith("**") ?? false);
}

/** A language-independent score that favours long lists and file mentions, and ignores questions. */
function scoreSeries(steps: readonly StepCandidate[]): number {
  return steps.reduce((sum, step) => sum + scoreCandidate(step), 0);
}

function scoreCandidate({ text, details, ownSection }: StepCandidate): number {
  if (/[?？؟]$/.test(text) || /^`[^`]*`$/.test(text)) return 0;
  const paragraph: Block = { kind: "paragraph", text, depth: 0, quoteDepth: 0, line: 1 };
  const namesFiles = findPaths([paragraph, ...details]).length > 0;
  return 1 + (namesFiles ? 2 : 0) + (ownSection ? 1 : 0);
}

/** Detects a heading such as "4. Risks" that continues the numbering of the steps. */
function isRiskHeading({ label, ownSection, text }: StepCandidate): boolean {
  return ownSection !== undefined && label === "" && isRisksTitle(text);
}

/** An item that starts with a code block has no text, so the step uses its first nested block. */
function createStep({ text, details, block }: StepCandidate): Step {
  return { text: text || (details[0]?.text ?? ""), block };
}
