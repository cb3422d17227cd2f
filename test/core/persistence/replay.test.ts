import { describe, expect, test } from "vitest";
import { replayJournal } from "../../../src/core/persistence/replay.ts";
import { JOURNAL_ENTRY_TYPE } from "../../../src/core/state/entries.ts";
import { encodeEvent } from "../../../src/core/state/journal.ts";
import { getAllPlans, isGated } from "../../../src/core/state/state.ts";
import { buildSession } from "../../../stories/session-builder.ts";

const PLAN = "1. First\n2. Second";
const createEntry = (data, customType = JOURNAL_ENTRY_TYPE) => ({ type: "custom", customType, data });
const toEntries = ({ events }) => events.map((event) => createEntry(JSON.parse(JSON.stringify(encodeEvent(event, 0)))));
const createApproval = (version) => ({ type: "approved", version, by: "person", fresh: false, steps: [], checks: [] });

describe("stored state", () => {
  const built = toEntries(buildSession().enter().submit(PLAN).approve());

  test.each([
    ["null", null, "damaged"],
    ["an unknown event", { ...built[0].data, type: "exploded" }, "damaged"],
    ["a field of the wrong type", { ...built[0].data, task: 7 }, "damaged"],
    ["an excessive number of steps in format 1", { ...built[2].data, v: 1, steps: 2 ** 40 }, "damaged"],
    ["a newer format", { ...built[0].data, v: 99 }, "newer"],
  ])("%s is unreadable at any index", async (_name, data, unreadable) => {
    for (const index of [0, 2, 3])
      expect((await replayJournal(built.toSpliced(index, 0, createEntry(data)))).unreadable).toBe(unreadable);
  });

  test("a missing entry is detected, and the events that depend on it do not apply", async () => {
    const { state, unreadable } = await replayJournal(built.toSpliced(1, 1));
    expect([isGated(state), unreadable]).toEqual([true, "damaged"]);
  });

  test("a damaged entry enables the gate once, and keeps the plan for review", async () => {
    const recovered = [
      ...built,
      createEntry(null),
      createEntry(encodeEvent({ type: "recovered", planId: "plan-1" }, 0)),
    ];
    expect(await replayJournal(recovered)).toMatchObject({
      unreadable: undefined,
      state: { plan: { phase: "planning", versions: [{ number: 1 }] } },
    });
    expect(
      isGated(
        (await replayJournal([...recovered, createEntry(encodeEvent({ type: "left", planId: "plan-1" }, 0))])).state,
      ),
    ).toBe(false);
  });
});

describe("pandi-plan's entries", () => {
  const createPandiEntry = (planId, status, overrides = {}) =>
    createEntry(
      {
        planId,
        task: `task ${planId}`,
        active: status === "planning",
        status,
        submissions: 2,
        rejections: 1,
        lastPlan: PLAN,
        startedAt: 1,
        ...overrides,
      },
      "plan-state",
    );

  test("the last entry of each plan is used", async () => {
    const { state } = await replayJournal([
      createPandiEntry("a", "planning"),
      createPandiEntry("a", "approved"),
      createPandiEntry("b", "planning", { ultracode: true }),
    ]);
    expect(getAllPlans(state)).toMatchObject([
      { id: "a", phase: "closed", versions: [{ outcome: { kind: "approved" } }] },
      {
        id: "b",
        phase: "planning",
        posture: { ultracode: true },
        submissions: 2,
        rejections: 1,
        versions: [{ number: 2 }],
      },
    ]);
  });

  test("an active plan enables the gate even if a later plan has ended", async () => {
    expect(
      (await replayJournal([createPandiEntry("a", "planning"), createPandiEntry("b", "exited")])).state.plan,
    ).toMatchObject({
      id: "a",
      phase: "planning",
    });
  });

  test("pi-plan events apply on top of them", async () => {
    const { state, unreadable } = await replayJournal([
      createPandiEntry("a", "planning"),
      createEntry(encodeEvent({ ...createApproval(2), planId: "a" }, 0)),
    ]);
    expect([state.plan.phase, unreadable]).toEqual(["building", undefined]);
  });

  test("a damaged entry is unreadable", async () => {
    expect((await replayJournal([createPandiEntry("a", "planning", { active: "yes" })])).unreadable).toBe("damaged");
  });
});
