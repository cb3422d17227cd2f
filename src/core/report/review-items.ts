// The rows of the findings screen: the findings, the untested changes, then the manual checks.
import { UNTESTED_ID_PREFIX } from "../state/mutation-results.ts";
import type { PlanWithBuild } from "../state/state.ts";
import type { FindingExcerpt } from "../state/trial-results.ts";
import { describeFinding, formatFindingSubject } from "../verification/findings/describe-finding.ts";
import type { UntestedChange } from "../verification/mutants/merge-survivors.ts";
import { getManualChecks } from "./build-summary.ts";
import { getVerdictHeadline, type VerdictHeadline } from "./evidence.ts";
import {
  describeSurvivor,
  formatLocation,
  formatMutationOutcome,
  getMutationResults,
  getUntestedChanges,
} from "./untested-changes.ts";

const NODE_INTERNAL_FRAMES = /\n +at (?:.* \()?node:.*/g;

export interface ReviewItem {
  /** The id that an `accepted` event names. */
  readonly id: string;
  readonly kind: "finding" | "untested" | "manual";
  readonly subject: string;
  /** The predicate that follows `subject`. */
  readonly description?: string;
  readonly path?: string;
  readonly excerpts: readonly FindingExcerpt[];
  /** The runner's failure message. */
  readonly message?: string;
  readonly isAccepted: boolean;
  readonly untested?: UntestedChange;
}

export interface FindingsReview {
  readonly items: readonly ReviewItem[];
  readonly headline: VerdictHeadline;
  /** The number of tried mutants and their results. */
  readonly mutationOutcome?: string;
}

/** Accepting an item does not change the order of `items`. */
export function getFindingsReview(plan: PlanWithBuild): FindingsReview {
  const { verification, acceptedIds = [] } = plan.build;
  const findings = (verification?.trials?.findings ?? []).map(
    (finding): ReviewItem => ({
      id: finding.id,
      kind: "finding",
      subject: formatFindingSubject(finding),
      description: describeFinding(finding),
      path: finding.file,
      excerpts: finding.excerpts,
      message: finding.message?.replace(NODE_INTERNAL_FRAMES, ""),
      isAccepted: acceptedIds.includes(finding.id),
    }),
  );
  const manualChecks = getManualChecks(plan).map(
    ({ id, text, isDone }): ReviewItem => ({ id, kind: "manual", subject: text, excerpts: [], isAccepted: isDone }),
  );
  const mutation = getMutationResults(plan.build);
  const untested = getUntestedChanges(plan.build).map(createUntestedItem);
  return {
    items: [...findings, ...untested, ...manualChecks],
    headline: getVerdictHeadline(plan.build),
    mutationOutcome: mutation && formatMutationOutcome(mutation),
  };
}

function createUntestedItem(untested: UntestedChange): ReviewItem {
  const { path, line, survivors } = untested;
  const textByLine = new Map(survivors.flatMap((each) => each.lines.map((text, index) => [each.line + index, text])));
  const hunk = { oldStart: line, newStart: line, lines: [...textByLine.values()].map((text) => ` ${text}`) };
  return {
    id: `${UNTESTED_ID_PREFIX}${path}:${line}`,
    kind: "untested",
    subject: formatLocation(untested),
    description: survivors.map(describeSurvivor).join("; "),
    path,
    excerpts: [{ path, hunks: [hunk] }],
    isAccepted: false,
    untested,
  };
}

export const isOpenFinding = ({ kind, isAccepted }: ReviewItem): boolean => kind === "finding" && !isAccepted;
