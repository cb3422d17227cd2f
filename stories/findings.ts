import { getFindingsReview } from "../src/core/report/review-items.ts";
import type { DiffScreenOptions, FindingsSection } from "../src/core/screens/diff.ts";
import type { PlanWithBuild } from "../src/core/state/state.ts";
import type { Finding } from "../src/core/state/trial-results.ts";
import type { RenderContext } from "../src/ui/base/view.ts";
import { createDiffStory } from "./diff.tsx";
import { BUILD_SECTIONS } from "./diff-samples.ts";
import { FINDINGS } from "./finding-samples.ts";
import type { SessionBuilder } from "./session-builder.ts";
import { buildFindingsSession, buildTrialSession, buildUntestedSession } from "./stages.ts";
import { KEYS } from "./view-driver.ts";

/** Returns the sections of a diff whose findings section reads from and dispatches to `session`. */
export function createFindingsOptions(session: SessionBuilder): Pick<DiffScreenOptions, "sections"> {
  const findings: FindingsSection = {
    label: "Findings",
    getReview: () => getFindingsReview(session.plan as PlanWithBuild),
    setAccepted: (id, isAccepted) => Boolean(session.add({ type: "accepted", ids: [id], isAccepted })),
  };
  return { sections: [findings, ...BUILD_SECTIONS] };
}

const createStory =
  (buildSession: () => SessionBuilder, ...keys: string[]) =>
  (renderContext: RenderContext) =>
    createDiffStory(createFindingsOptions(buildSession()), ...keys)(renderContext);

const createSingleFindingStory = (finding: Finding) => createStory(() => buildTrialSession({ findings: [finding] }));

export const FINDINGS_STORIES = {
  ...Object.fromEntries(
    Object.values(FINDINGS).map((finding) => [`findings/${finding.kind}`, createSingleFindingStory(finding)]),
  ),
  "findings/two findings and a manual check": createStory(buildFindingsSession),
  "findings/one accepted": createStory(buildFindingsSession, "a"),
  "findings/all accepted": createStory(buildFindingsSession, "a", KEYS.tab, "a"),
  "findings/comment": createStory(buildFindingsSession, KEYS.tab, "c", ..."Make it pass", KEYS.enter),
  "findings/list": createStory(buildFindingsSession, "f", KEYS.down),
  "findings/above the diff": createStory(buildFindingsSession, KEYS.right),
  "findings/untested changes": createStory(buildUntestedSession),
  "findings/untested changes in the diff": createStory(buildUntestedSession, KEYS.right),
  "findings/escaped control characters": createSingleFindingStory({
    ...FINDINGS.skipped,
    test: "**signs**\x1b[2J\nout",
    message: "\x1b]0;title\x07expected\r\u202e1\tto be 2",
  }),
};
