import { stripVTControlCharacters } from "node:util";
import { visibleWidth } from "@earendil-works/pi-tui";
import { renderToString } from "ink";
import { expect, test } from "vitest";
import { formatPlanHistory } from "../../../src/core/report/dashboard.ts";
import { ApprovalOverlay } from "../../../src/ui/ApprovalOverlay.tsx";
import { layOutInline } from "../../../src/ui/base/inline-layout.ts";
import { ReviewDriver } from "../../../stories/review-driver.ts";
import { buildRevisedSession } from "../../../stories/samples.ts";
import {
  buildAmendmentSession,
  buildAnsweredSession,
  buildDiscussedSession,
  buildFullMetadataSession,
  buildOpenQuestionSession,
  FULL_METADATA,
} from "../../../stories/stages.ts";
import { theme } from "../../../stories/theme.ts";
import { KEYS } from "../../../stories/view-driver.ts";

const SIZES = [
  { columns: 40, rows: 12 },
  { columns: 80, rows: 24 },
  { columns: 200, rows: 50 },
];

function openReview(session, size = SIZES[1], metadata = {}) {
  const driver = new ReviewDriver(session, { size, theme }, metadata);
  const screen = () => stripVTControlCharacters(renderToString(<ApprovalOverlay store={driver.view.store} />, size));
  return Object.assign(driver, { screen, state: () => driver.view.store.getState() });
}

test.each(SIZES)("late metadata does not shift the plan text at $columns columns", async (size) => {
  for (const session of [buildDiscussedSession, buildRevisedSession]) {
    for (const key of ["j", "G"]) {
      const driver = openReview(session(), size);
      await driver.press(key);
      const [before, height] = [driver.screen().split("\n"), driver.state().conversation.height];
      driver.metadata.setState({ files: FULL_METADATA.files, workspaceChanges: FULL_METADATA.workspaceChanges });
      const text = (lines) =>
        lines
          .slice(1, 2 + height + driver.state().viewport.height)
          .map((line) => line.replace(/.*│/, "").slice(1).trimEnd());
      expect(text(driver.screen().split("\n"))).toEqual(text(before));
    }
  }
});

test.each(SIZES)("the checks remain visible with full metadata at $columns columns", (size) => {
  expect(openReview(buildFullMetadataSession(), size, FULL_METADATA).screen()).toMatch(
    /Will run +\$ npm test.*\$ npm run/s,
  );
});

test("the plan keeps most of an 80x24 screen", () => {
  for (const session of [buildDiscussedSession, buildRevisedSession, buildFullMetadataSession])
    expect(
      openReview(session(), SIZES[1], { ...FULL_METADATA, checks: ["npm test"] }).state().viewport.height,
    ).toBeGreaterThan(12);
});

test("the details page shows truncated metadata in full and verbatim", async () => {
  const driver = openReview(buildFullMetadataSession(), { columns: 100, rows: 15 }, FULL_METADATA);
  expect(driver.screen()).toContain("v show all");
  let renderedText = "";
  for (const key of "v    ") {
    await driver.press(key);
    renderedText += driver.screen();
  }
  const expected = [
    ...FULL_METADATA.checks,
    ...FULL_METADATA.unreadMessages,
    "**sign-out**␛[2J.ts (missing)",
    "redis-cli info",
    "→ Redis",
  ];
  expect(expected.filter((text) => !renderedText.includes(text))).toEqual([]);
  await driver.press("y");
  expect(driver.decisions).toEqual([]);
});

test("a reply renders under its request, even if the plan text is unchanged", () => {
  expect(openReview(buildDiscussedSession()).screen()).toMatch(/How slow is that\?.*\n +↳ reply +About 0.3 ms/);
  expect(openReview(buildAnsweredSession()).screen()).toMatch(/open sockets\?\n +↳ reply +Yes.*No change since v1/s);
});

test("a question that led to a change elsewhere is not labeled as unchanged or unanswered", () => {
  const session = buildOpenQuestionSession();
  session.submit(`${session.version.document.text}\nOne more risk.\n`, "model", { words: "From the cookie." });
  expect(openReview(session).screen()).toMatch(/\? question +Where does 30 come from\?/);
  expect(openReview(session, SIZES[0]).screen()).not.toContain("not changed");
  expect(formatPlanHistory(session.plan, "/")).toContain("Where does 30 come from? → see v2");
});

test("a comment stays in the text box after a failed save, and can be retried", async () => {
  const session = buildDiscussedSession();
  const driver = openReview(session);
  driver.canSave = false;
  await driver.press("c", ..."why", KEYS.enter);
  expect(driver.screen()).toMatch(/could not be saved.*why/s);
  driver.canSave = true;
  await driver.press(KEYS.escape, "c", KEYS.enter);
  expect(session.version.comments).toMatchObject([{ text: "why" }]);
});

test.each([
  ["npm test", "approves in 60s"],
  ["npm run other", "timer disabled"],
])("an amendment with the check %s shows: %s", (check, expected) => {
  const driver = openReview(buildAmendmentSession(check, { autoSubmit: true }));
  driver.view.setCountdown(60);
  expect(driver.screen().match(/approves in \d+s|timer disabled/g)).toEqual([expected]);
});

test("layOutInline never exceeds the width, and reports truncation", () => {
  const texts = ["a", "终端里的宽字符".repeat(4), "bb cc", "d".repeat(45)];
  for (let width = 12; width < 70; width++) {
    for (const height of [0, 1, 2, 30]) {
      const { lines, isComplete } = layOutInline(
        texts.map((text) => [{ text }]),
        width,
        height,
      );
      const rendered = lines.map((line) => line.map(({ text }) => text).join(""));
      expect(Math.max(0, ...rendered.map(visibleWidth))).toBeLessThanOrEqual(width);
      expect(rendered.join("").replace(/↩| · /g, "") === texts.join("")).toBe(isComplete);
    }
  }
});
