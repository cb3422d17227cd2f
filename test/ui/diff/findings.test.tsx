import { stripVTControlCharacters } from "node:util";
import { renderToString } from "ink";
import { expect, test } from "vitest";
import { formatLineComments } from "../../../src/core/prompts/changes.ts";
import { DiffViewer } from "../../../src/ui/DiffViewer.tsx";
import { DiffDriver } from "../../../stories/diff.tsx";
import { createFindingsOptions } from "../../../stories/findings.ts";
import { buildFindingsSession, buildUntestedSession } from "../../../stories/stages.ts";
import { theme } from "../../../stories/theme.ts";
import { encodePaste, KEYS } from "../../../stories/view-driver.ts";

const size = { columns: 80, rows: 24 };

async function openFindings(options = {}, session = buildFindingsSession()) {
  const driver = new DiffDriver({ size, theme, ...createFindingsOptions(session), ...options });
  await driver.wait(0);
  const renderScreen = () => stripVTControlCharacters(renderToString(<DiffViewer store={driver.view.store} />, size));
  return Object.assign(driver, {
    session,
    renderScreen,
    getCursorLine: () => renderScreen().match(/❯.*/)?.[0],
    getAcceptedIds: () => session.plan.build.acceptedIds ?? [],
    getSentText: () => formatLineComments(driver.outcomes[0].comments, undefined),
  });
}

test("a accepts the finding at the cursor, a again withdraws it, and the last acceptance shows the verdict", async () => {
  const driver = await openFindings();
  await driver.press("a");
  expect(driver.getAcceptedIds()).toEqual(["changed-failing"]);
  await driver.press("a");
  expect(driver.getAcceptedIds()).toEqual([]);
  await driver.press("a", KEYS.tab);
  expect(driver.renderScreen()).not.toMatch(/verified/i);
  await driver.press("a");
  expect(driver.renderScreen()).toContain("✓ Verified: 3 of 48 tests depend on the change; 2 findings accepted");
  await driver.press(KEYS.tab, "a");
  expect(driver.getCursorLine()).toContain("☑ Sign in");
});

test.for([[[..."and"]], [[..."wa"]], [[encodePaste("a")]]])("typing accepts nothing: %j", async ([keys]) => {
  const driver = await openFindings();
  await driver.wait(1000);
  await driver.type(keys, 50);
  await driver.wait(5000);
  expect([driver.getAcceptedIds(), driver.outcomes]).toEqual([[], []]);
});

test("n sends the finding at the cursor", async () => {
  const driver = await openFindings();
  await driver.press(KEYS.tab, "n");
  expect(driver.outcomes).toMatchObject([{ action: "send", comments: [{ itemId: "skipped" }] }]);
  expect(driver.getSentText()).toMatch(/^Finding: "signs out everywhere" \(test.*skipped.*\nFix this finding/);
});

test("n sends only the commented findings if there are any, and never an accepted one without a comment", async () => {
  const driver = await openFindings();
  await driver.press("a", "n");
  expect(driver.outcomes).toEqual([]);
  await driver.press("a", "c", ..."Keep 30 days", KEYS.enter, KEYS.tab, "n");
  expect(driver.getSentText()).toMatch(/^Finding: "expires a session".*\nComment: Keep 30 days$/);
});

test("the diff lists the findings first, and one opens on its evidence before it can be accepted", async () => {
  const driver = await openFindings({ initialSectionIndex: 1 });
  expect(driver.renderScreen()).toMatch(/❯ ! "expires a session".*Whole build.*src\/config.ts/s);
  await driver.press(KEYS.tab, "a");
  expect(driver.getAcceptedIds()).toEqual([]);
  expect(driver.getCursorLine()).toContain("signs out everywhere");
  expect(driver.renderScreen()).toContain("+ test.skip(");
  await driver.press("a", KEYS.right);
  expect(driver.renderScreen()).toMatch(/✓ "signs out everywhere".*Whole build/s);
});

test("the screen opens on the first open finding, with its unsent comment", async () => {
  const first = await openFindings();
  await first.press("a", KEYS.tab, "c", ..."Why?", KEYS.enter, "q");
  const driver = await openFindings({ comments: first.outcomes[0].comments }, first.session);
  expect(driver.renderScreen()).toMatch(/❯ ! "signs out everywhere".*\n.*\n.*✎ Why\?/);
});

test("an untested change cannot be accepted, and t asks for tests for all of them", async () => {
  const driver = await openFindings({}, buildUntestedSession());
  await driver.press("a");
  expect(driver.getAcceptedIds()).toEqual([]);
  await driver.press("t");
  expect(driver.getSentText()).toMatch(/^Untested change: .*\n\nUntested change: .*\n\nMutation testing altered/);
});

test("t does nothing without an untested change", async () => {
  const driver = await openFindings();
  await driver.press("t");
  expect(driver.outcomes).toEqual([]);
});
