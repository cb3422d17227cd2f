import { findEnclosingSection, type Section } from "../outline.ts";
import { classifyTitle, isImplementationRole, type SectionRole, splitTitleWords } from "../section-roles.ts";
import type { StepCandidate } from "./candidates.ts";

/** A sequence of step candidates with the same style. */
export interface StepSeries {
  readonly first: StepCandidate;
  readonly members: StepCandidate[];
  /** The role of the section that contains the members. */
  role: SectionRole | undefined;
  /** The role of the number's label: `steps` for "Phase 1", `aside` for "Option 1". */
  readonly labelRole: SectionRole | undefined;
}

/** Groups `candidates` into series, ordered by their first members. */
export function groupIntoSeries(candidates: readonly StepCandidate[]): StepSeries[] {
  const allSeries: StepSeries[] = [];
  const lastSeriesByStyle = new Map<string, StepSeries>();
  for (const next of candidates) {
    const style = next.ownSection ? `${next.label} ${next.ownSection.level}` : next.form;
    const series = lastSeriesByStyle.get(style);
    if (series && continuesSeries(series, next)) {
      series.members.push(next);
      // If the numbering continues into another section, a title such as "Email verification" was misclassified.
      if (!canContainSteps(series.role)) series.role = next.parentSection?.role;
    } else {
      const labelRole = next.label ? classifyTitle(next.label) : undefined;
      const newSeries = { first: next, members: [next], role: next.parentSection?.role, labelRole };
      lastSeriesByStyle.set(style, newSeries);
      allSeries.push(newSeries);
    }
  }
  return allSeries;
}

export function canContainSteps(role: SectionRole | undefined): boolean {
  return role === undefined || isImplementationRole(role);
}

function continuesSeries({ first, members, labelRole }: StepSeries, next: StepCandidate): boolean {
  const previous = members.at(-1) ?? first;
  const [from, to] = [previous.parentSection, next.parentSection];
  if (from === to) {
    // Tolerate "1. 1. 1." and misnumbered lists. Only a non-adjacent restart at 1 after a higher number ends a series.
    return (
      next.form !== "numbered" || next.number !== 1 || (previous.number ?? 0) <= 1 || next.block === previous.block + 1
    );
  }
  if (isNextNumber(previous, next)) return (to?.role !== "risks" || labelRole === "steps") && to?.role !== "excluded";
  // A series does not continue across numbered sections, since each section has its own details.
  if (findNumberedSection(from) !== findNumberedSection(to)) return false;
  if (!canContainSteps(from?.role) || !canContainSteps(to?.role)) return false;
  return labelRole === "steps" || areSiblingParts(from, to) || (next.form === "task" && !from?.role && !to?.role);
}

/** Returns whether `next` is numbered consecutively after `previous`: 2 to 3, 2.1 to 2.2, or 2.4 to 3.1. */
function isNextNumber(previous: StepCandidate, next: StepCandidate): boolean {
  if (previous.number === undefined || next.number === undefined) return false;
  if (next.number === previous.number) return next.subNumber === (previous.subNumber ?? 0) + 1;
  return next.number === previous.number + 1;
}

/** Returns whether `from` and `to` are parts of one step list, such as "Backend" and "Frontend" below "Steps". */
function areSiblingParts(from: Section | undefined, to: Section | undefined): boolean {
  if (!from || !to || from.role !== to.role) return false;
  const [fromRoot, toRoot] = [from, to].map((section) =>
    findEnclosingSection(section, (ancestor) => ancestor.hasOwnRole || !ancestor.parent),
  );
  if (fromRoot === toRoot) return from !== fromRoot && to !== fromRoot;
  if (from.title === to.title) return true;
  return (
    isImplementationRole(to.role) &&
    from.parent === to.parent &&
    splitTitleWords(from.title).at(-1) === splitTitleWords(to.title).at(-1)
  );
}

function findNumberedSection(section: Section | undefined): Section | undefined {
  return findEnclosingSection(section, ({ numbering }) => numbering !== undefined);
}
