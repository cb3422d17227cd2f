import type { Section, StepCandidate } from "./candidates.ts";
import {
  classifyTitle,
  isGenericSectionTitle,
  isRisksTitle,
  type SectionRole,
  splitTitleWords,
} from "./section-roles.ts";

/** A sequence of consecutively numbered step candidates. */
export interface StepSeries {
  readonly first: StepCandidate;
  readonly members: StepCandidate[];
  role: SectionRole | undefined;
  /** The section that determines `role`, or the outermost section if there is no role. */
  section: Section | undefined;
}

/** Returns the series that could be the plan's steps, in document order. */
export function findSeries(candidates: readonly StepCandidate[]): StepSeries[] {
  const allSeries = groupIntoSeries(candidates);
  const sectionsWithLists = new Set(
    candidates.filter((candidate) => candidate.form === "numbered").flatMap((candidate) => candidate.ancestors),
  );
  const plausible = allSeries.filter((series) => couldBeSteps(series) && !isTableOfContents(series, sectionsWithLists));
  return removeNestedSeries(plausible);
}

function groupIntoSeries(candidates: readonly StepCandidate[]): StepSeries[] {
  const allSeries: StepSeries[] = [];
  const lastSeriesByStyle = new Map<string, StepSeries>();
  for (const candidate of candidates) {
    const style = `${candidate.form} ${candidate.label} ${candidate.ownSection?.level}`;
    const series = lastSeriesByStyle.get(style);
    const previous = series?.members.at(-1);
    if (series && previous && continuesSeries(previous, candidate)) {
      series.members.push(candidate);
      // If the numbering continues within the steps section, a title such as "Email verification" was misclassified.
      if (isExcluded(series) && shareStepsSection(previous, candidate))
        Object.assign(series, getRoleAndSection(candidate));
    } else {
      const newSeries = { first: candidate, members: [candidate], ...getRoleAndSection(candidate) };
      lastSeriesByStyle.set(style, newSeries);
      allSeries.push(newSeries);
    }
  }
  return allSeries;
}

function continuesSeries(previous: StepCandidate, next: StepCandidate): boolean {
  const sameSection = previous.ancestors.at(-1) === next.ancestors.at(-1);
  const increment = (next.number ?? 0) - (previous.number ?? 0);
  if (!sameSection) {
    const staysInSteps =
      increment === 1 && shareStepsSection(previous, next) && !isRisksTitle(next.ancestors.at(-1)?.title ?? "");
    return (
      staysInSteps ||
      ((next.ownSection ? increment > 0 : increment === 1) &&
        !isExcluded(getRoleAndSection({ ...next, caption: undefined })))
    );
  }
  if (next.ownSection) return increment >= 0;
  if (next.caption !== previous.caption && isRisksTitle(next.caption?.title ?? "")) return false;
  const sameCaption = next.caption === undefined || next.caption === previous.caption;
  // Tolerate lists numbered "1. 1. 1." and lists interrupted by code blocks or paragraphs.
  return (next.isAdjacent && sameCaption) || increment === 1 || (increment === 0 && sameCaption);
}

function shareStepsSection(a: StepCandidate, b: StepCandidate): boolean {
  return a.ancestors.some((section) => section.role === "steps" && b.ancestors.includes(section));
}

function getRoleAndSection({ ancestors, caption, label }: StepCandidate): Pick<StepSeries, "role" | "section"> {
  const sectionsWithRole = [...ancestors, ...(caption ? [caption] : [])].filter((section) => section.role);
  const nearest = sectionsWithRole.at(-1);
  const implementationSection =
    sectionsWithRole.findLast(({ role }) => role === "steps") ??
    sectionsWithRole.findLast(({ role }) => role === "work");
  const isAside =
    nearest?.role === "aside" && (implementationSection?.role !== "steps" || isGenericSectionTitle(nearest.title));
  const section = isAside ? nearest : (implementationSection ?? nearest);
  const role = section?.role === "aside" ? "aside" : (classifyTitle(label) ?? section?.role);
  return { role, section: section ?? ancestors[0] };
}

function isExcluded({ role }: Pick<StepSeries, "role">): boolean {
  return role === "aside" || role === "topic";
}

function couldBeSteps(series: StepSeries): boolean {
  const { first, members, role } = series;
  if (isExcluded(series)) return false;
  if (first.form === "bullet") return role === "steps";
  if (first.form === "row") return role !== undefined;
  if (!first.ownSection) return true;
  // A number in a heading or sentence need not denote a step: "Vue 3", "2024 roadmap".
  const hasStepsRole = first.label === "" ? role === "steps" : classifyTitle(first.label) === "steps";
  return hasStepsRole || (members.length > 1 && (first.number ?? 0) <= 1);
}

/** Returns whether a series numbers document sections instead of steps, as in "1. Goal, 2. Steps, 3. Risks". */
function isTableOfContents({ first, members, role }: StepSeries, sectionsWithLists: ReadonlySet<Section>): boolean {
  if (!first.ownSection || first.label !== "" || role !== undefined) return false;
  const shortTitles = members.filter(({ text }) => splitTitleWords(text).length <= 2 && !text.includes("`"));
  if (shortTitles.includes(first) && isExcluded(first.ownSection)) return true;
  if (shortTitles.some(({ ownSection }) => ownSection?.role === "steps")) return true;
  // Language-independent fallback: all titles are short, and a section other than the first has the first list.
  const firstWithList = members.findIndex(({ ownSection }) => ownSection && sectionsWithLists.has(ownSection));
  return shortTitles.length === members.length && firstWithList > 0;
}

/** Removes series nested in a step. Removes the outer one instead if it has one heading or the inner one spans it. */
function removeNestedSeries(allSeries: readonly StepSeries[]): StepSeries[] {
  const seriesBySection = new Map<Section, StepSeries>();
  for (const series of allSeries) {
    for (const { ownSection } of series.members) if (ownSection) seriesBySection.set(ownSection, series);
  }
  const dropped = new Set<StepSeries>();
  for (const inner of allSeries) {
    for (const section of inner.first.ancestors) {
      const outer = seriesBySection.get(section);
      if (!outer || dropped.has(outer)) continue;
      const spansOuterSeries = !inner.members.at(-1)?.ancestors.includes(section);
      const isUnderSingleHeading =
        outer.members.length === 1 && inner.members.length > 1 && inner.first.form !== "bullet";
      dropped.add(spansOuterSeries || isUnderSingleHeading ? outer : inner);
    }
  }
  return allSeries.filter((series) => !dropped.has(series));
}
