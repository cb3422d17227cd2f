// Fixtures for the plan catalog: other sessions' builds and saved plans.

import { type CatalogEntry, sortNewestFirst } from "../src/core/report/plan-catalog.ts";
import type { PlanWithBuild } from "../src/core/state/state.ts";
import { buildInProgressSession } from "./samples.ts";
import { buildSession, type SessionBuilder } from "./session-builder.ts";
import { buildVerifiedSession, SAVED_PLANS } from "./stages.ts";

const createPersistedBuild = (session: SessionBuilder, month: number, day: number) => ({
  directory: `~/.pi/agent/pi-plan/builds/${month}${day}`,
  updatedAt: new Date(2026, month, day, 17, 40).getTime(),
  plan: session.plan as PlanWithBuild,
});

const buildSearchSession = (): SessionBuilder =>
  buildSession().enter("Find by tag").submit("# Search by tag\n\n1. Index the tags\n2. Add the filter").approve();

/** Returns, newest first: unfinished, open in another Pi, saved, verified, damaged, newer format, saved. */
export const createCatalog = (): CatalogEntry[] =>
  sortNewestFirst([
    createPersistedBuild(buildInProgressSession(), 10, 12),
    { ...createPersistedBuild(buildSearchSession().step(1, "done"), 10, 11), ownerPid: 4242 },
    createPersistedBuild(buildVerifiedSession(), 10, 5),
    {
      ...createPersistedBuild(buildSearchSession(), 10, 3),
      plan: undefined,
      problem: "damaged",
      title: "Retry failed webhooks",
    },
    { ...createPersistedBuild(buildSearchSession(), 10, 2), plan: undefined, problem: "newer" },
    ...SAVED_PLANS,
  ]);

/** Returns a session whose build another session has adopted. */
export const buildLostSession = (): SessionBuilder => buildInProgressSession().add({ type: "lost" });
