import { findEnclosingSection, MAX_HEADING_LEVEL, type Section } from "../outline.ts";
import { isChangeInstruction, isImplementationRole, isSupplementaryRole, splitTitleWords } from "../section-roles.ts";
import type { StepCandidate } from "./candidates.ts";
import { canContainSteps, type StepSeries } from "./series.ts";

/** Predicates in order of decreasing confidence that a series is the steps. `scoreCandidate` breaks ties. */
const SERIES_RANKS: readonly ((series: StepSeries) => boolean)[] = [
  ({ labelRole, members }) => labelRole === "steps" && members.length > 1,
  ({ role, labelRole, first }) => (role === "steps" || labelRole === "steps") && first.form !== "bullet",
  ({ role, labelRole, first }) =>
    first.form === "section" && (isImplementationRole(role) || isImplementationRole(labelRole)),
  ({ role, first }) => role === "work" && first.parentSection?.hasOwnRole === true,
  ({ first }) => first.form === "section",
  ({ role }) => isImplementationRole(role),
  () => true,
];

/** Returns the series that most likely contains the plan's steps, or `undefined` if none is plausible. */
export function selectStepSeries(
  allSeries: readonly StepSeries[],
  scoreCandidate: (candidate: StepCandidate) => number,
): StepSeries | undefined {
  const selected = selectSeriesBySection(allSeries, scoreCandidate);
  if (selected && (selected.first.form === "section" || selected.role === "steps" || selected.role === "work"))
    return selected;
  // Step headings below a title such as "Validation" are the steps unless the plan has stronger evidence elsewhere.
  const headings = allSeries.filter((series) => isHeadingSeries(series) && !canContainSteps(series.role));
  const labelled = headings.filter(({ labelRole }) => labelRole === "steps");
  const numbered = headings.filter(
    ({ first, members, role }) => first.label === "" && members.length > 1 && role !== "risks" && role !== "excluded",
  );
  return (
    labelled.find((series) => series.role !== "excluded" && describesChanges(series)) ??
    selected ??
    labelled[0] ??
    numbered.find(describesChanges)
  );
}

function isHeadingSeries({ first }: StepSeries): boolean {
  return first.ownSection !== undefined && first.ownSection.level <= MAX_HEADING_LEVEL;
}

function describesChanges({ members }: StepSeries): boolean {
  return members.filter(({ text }) => isChangeInstruction(text)).length >= members.length / 2;
}

function selectSeriesBySection(
  allSeries: readonly StepSeries[],
  scoreCandidate: (candidate: StepCandidate) => number,
): StepSeries | undefined {
  const sectionsWithLists = new Set(
    allSeries.filter(({ first }) => first.form === "numbered").map(({ first }) => first.parentSection),
  );
  const plausible = removeNestedSeries(
    allSeries.filter((series) => couldBeSteps(series) && !isSectionNumbering(series, sectionsWithLists)),
  );
  const bestRank = SERIES_RANKS.find((rank) => plausible.some(rank));
  const tiedSeries = bestRank ? plausible.filter(bestRank) : [];
  if (tiedSeries.length < 2) return tiedSeries[0];
  const scores = tiedSeries.map(({ members }) => members.reduce((sum, member) => sum + scoreCandidate(member), 0));
  return tiedSeries[scores.indexOf(scores.reduce((a, b) => Math.max(a, b)))];
}

function couldBeSteps({ first, members, role, labelRole }: StepSeries): boolean {
  if (labelRole === "steps") return !isSupplementaryRole(role);
  if (!canContainSteps(role) || !canContainSteps(labelRole)) return false;
  if (first.form === "bullet") return role === "steps" && first.parentSection?.hasOwnRole === true;
  if (first.form === "row") return role === "steps" || role === "work";
  if (!first.ownSection) return true;
  // A number in a heading or sentence need not denote a step: "Vue 3", "2024 roadmap", "Path A".
  if (first.label === "" && isImplementationRole(role)) return true;
  if (first.ownSection.numbering?.isLetter && !isImplementationRole(role) && first.label !== "part") return false;
  return members.length > 1 && (first.number ?? 0) <= 1;
}

/** Returns whether a series numbers document sections instead of steps, as in "1. Goal, 2. Steps, 3. Risks". */
function isSectionNumbering(
  { first, members, role }: StepSeries,
  sectionsWithLists: ReadonlySet<Section | undefined>,
): boolean {
  if (!first.ownSection || first.label !== "" || role === "steps") return false;
  const shortTitles = members.filter(({ text }) => splitTitleWords(text).length <= 3 && !text.includes("`"));
  const titlesWithRole = shortTitles.filter(({ ownSection }) => ownSection?.hasOwnRole);
  if (titlesWithRole[0] === first && first.ownSection.role === "topic") return true;
  if (role !== undefined) return false;
  if (titlesWithRole.some(({ ownSection }) => ownSection?.role === "steps")) return true;
  // Language-independent fallback: all titles are single words, and a section other than the first has the first list.
  const firstWithList = members.findIndex(({ ownSection }) => sectionsWithLists.has(ownSection));
  return firstWithList > 0 && members.every(({ text }) => /^[^\s`]+$/.test(text));
}

/** Removes series nested in a step, or the outer series if it has one heading or is spanned by the inner series. */
function removeNestedSeries(allSeries: readonly StepSeries[]): StepSeries[] {
  const seriesBySection = new Map<Section | undefined, StepSeries>();
  const dropped = new Set<StepSeries>();
  const findEnclosingStep = ({ parentSection }: StepCandidate): Section | undefined =>
    findEnclosingSection(parentSection, (section) => {
      const owner = seriesBySection.get(section);
      return owner !== undefined && !dropped.has(owner);
    });
  for (const series of allSeries) {
    const outer = seriesBySection.get(findEnclosingStep(series.first));
    if (outer && series.first.form === "bullet") dropped.add(series);
    else if (outer) {
      const spannedStepCount = new Set(series.members.map(findEnclosingStep)).size;
      const spansOuterSeries =
        spannedStepCount > 1 && spannedStepCount > outer.members.length / 2 && series.first.label !== "";
      const isUnderSingleHeading = outer.members.length === 1 && series.members.length > 1;
      dropped.add(spansOuterSeries || isUnderSingleHeading ? outer : series);
    }
    for (const { ownSection } of series.members) if (ownSection) seriesBySection.set(ownSection, series);
  }
  return allSeries.filter((series) => !dropped.has(series));
}
