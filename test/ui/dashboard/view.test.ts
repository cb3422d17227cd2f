import { expect, test, vi } from "vitest";
import { DashboardView } from "../../../src/ui/dashboard/view.ts";
import { createCatalog } from "../../../stories/catalog.ts";
import { buildMultiPlanSession } from "../../../stories/samples.ts";
import { buildSession } from "../../../stories/session-builder.ts";
import { buildAmendmentSession, SAVED_PLANS } from "../../../stories/stages.ts";
import { theme } from "../../../stories/theme.ts";
import { KEYS } from "../../../stories/view-driver.ts";

function openDashboard(session, options = {}) {
  const close = vi.fn();
  const clock = { now: 0 };
  const view = new DashboardView({
    size: { columns: 80, rows: 12 },
    theme,
    plans: session.plans,
    root: "/project",
    catalog: [],
    close,
    now: () => clock.now,
    ...options,
  });
  const press = (...keys) => {
    for (const key of keys) view.handleKey(key);
    return view.store.getState();
  };
  return { press, close, clock };
}

const getText = ({ viewport }) => viewport.layout.displayBlocks.map(({ block }) => block.text).join("\n");

test("the newest plan is selected, and the selection is clamped to the list", () => {
  const { press } = openDashboard(buildMultiPlanSession());
  expect(getText(press("k"))).toContain("Stop signing everyone out");
  expect(getText(press(..."jjjjj"))).toContain("Rename the billing module");
});

test("the detail view cycles through the history and the versions", () => {
  const { press } = openDashboard(buildMultiPlanSession());
  expect(getText(press(KEYS.enter))).toMatch(/Tighten the security side.*Put a `SessionStore`.*export interface/s);
  expect(getText(press(KEYS.right, KEYS.right))).toMatch(/30 days.*12 hours/s);
  expect(getText(press("d"))).not.toContain("30 days");
  expect(press(KEYS.right).page).toBe(0);
});

test("Esc returns to the list before closing, and q closes immediately", () => {
  const { press, close } = openDashboard(buildMultiPlanSession());
  press(KEYS.enter, KEYS.escape);
  expect(close).not.toHaveBeenCalled();
  press(KEYS.escape, KEYS.enter, "q");
  expect(close).toHaveBeenCalledTimes(2);
});

test("build progress updates the history without changing the scroll position", () => {
  const session = buildMultiPlanSession();
  const { press } = openDashboard(session);
  const { blockIndex } = press(KEYS.enter, " ").viewport.top;
  session.step(3, "skipped", "set last week");
  expect(getText(press())).toContain("set last week");
  expect(press().viewport.top.blockIndex).toBe(blockIndex);
});

test("with no plans, no key opens anything", () => {
  expect(openDashboard(buildSession()).press(KEYS.enter, "j", "G", KEYS.right)).toMatchObject({
    selectedIndex: 0,
    plans: [],
  });
});

test("a new plan does not change the selected plan", () => {
  const session = buildSession().enter("The first task").submit("1. Go").approve();
  const { press } = openDashboard(session);
  press(KEYS.enter);
  session.enter("The second task");
  expect(getText(press())).toContain("The first task");
});

test.each([
  ["session", ["G"]],
  ["catalog", ["j"]],
])("Enter opens a saved plan for review, starting at the %s", (startsAt, keys) => {
  const { press, close } = openDashboard(buildMultiPlanSession(), { catalog: SAVED_PLANS, startsAt });
  press(...keys, KEYS.right, KEYS.enter);
  expect(close.mock.calls).toEqual([[SAVED_PLANS[1]]]);
});

test("Enter adopts a build, unless the key repeats or the build is unavailable", () => {
  const items = createCatalog();
  const { press, close, clock } = openDashboard(buildSession(), { catalog: items });
  for (clock.now = 0; clock.now < 2000; clock.now += 100) press(KEYS.enter);
  clock.now += 1000;
  press("j", KEYS.enter, ..."jjj", KEYS.enter, "g", KEYS.right, KEYS.enter);
  expect(close).not.toHaveBeenCalled();
  press(KEYS.escape, KEYS.enter);
  expect(close.mock.calls).toEqual([[items[0]]]);
});

test("a revised amendment shows its changes since the approved version", () => {
  const session = buildAmendmentSession().reject("Say why");
  session.submit(session.version.document.text.replace("## Risks", "## What could go wrong"));
  const { displayBlocks } = openDashboard(session).press(KEYS.enter, KEYS.left).viewport.layout;
  expect(displayBlocks.flatMap(({ change, block }) => (change === "added" ? block.text : []))).toEqual([
    "Make the upgrade handler `async`",
    "What could go wrong",
  ]);
});
