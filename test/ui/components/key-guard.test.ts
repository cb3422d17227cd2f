import { expect, test } from "vitest";
import { PLAIN_THEME } from "../../../src/ui/base/theme.ts";
import {
  openPermissionDialog,
  openQuestionsDialog,
  STORE_QUESTION,
  TEST_RUN_REQUEST,
} from "../../../stories/dialogs.ts";
import { ReviewDriver } from "../../../stories/review-driver.ts";
import { buildSubmittedSession } from "../../../stories/samples.ts";
import { encodePaste, KEYS } from "../../../stories/view-driver.ts";

const renderContext = { size: { columns: 80, rows: 24 }, theme: PLAIN_THEME };
const DIALOGS = [
  ["the review", () => new ReviewDriver(buildSubmittedSession(), renderContext), KEYS.enter],
  ["the permission dialog", () => openPermissionDialog(TEST_RUN_REQUEST, renderContext), "y"],
  ["the questions dialog", () => openQuestionsDialog([STORE_QUESTION], renderContext), KEYS.enter],
];
const countDecisions = (driver) => (driver.decisions ?? driver.answers ?? driver.given).length;
const getFooterText = (driver) => {
  const { note, warning } = driver.view.store.getState();
  return (note ?? warning)?.text;
};

test.for(
  DIALOGS.flatMap((dialog) =>
    [
      ["a sentence", [..."hold on"]],
      ["text from an input method", ["ちょっと待って"]],
      ["a key of another layout", ["т"]],
      ["a key of another layout under the kitty protocol", ["\x1b[1085::121u"]],
      ["a capital under modifyOtherKeys", ["\x1b[27;2;87~"]],
      ["a paste", [encodePaste("y\r")]],
    ].map(([inputName, keys]) => [dialog[0], inputName, keys, dialog[1], dialog[2]]),
  ),
)(
  "in %s, after %s, approval requires 3 s of idle time, and the footer shows a warning",
  async ([, , keys, open, approve]) => {
    const driver = open();
    await driver.wait(5000);
    await driver.type(keys, 110);
    expect(getFooterText(driver)).toMatch(/typing.*Latin letters/);
    await driver.wait(2800);
    await driver.type([approve], 2999);
    expect([countDecisions(driver), getFooterText(driver)]).toEqual([0, expect.stringContaining("typing")]);
    await driver.wait(1);
    expect(getFooterText(driver)).toBeUndefined();
    await driver.type([approve], 200);
    expect(countDecisions(driver)).toBe(1);
  },
);

test.each(DIALOGS)(
  "in %s, a key ignored during the input delay is accepted 500 ms later",
  async (_name, open, approve) => {
    const driver = open();
    await driver.type([approve, approve], 499);
    expect(countDecisions(driver)).toBe(0);
    await driver.wait(1);
    await driver.type([approve], 200);
    expect(countDecisions(driver)).toBe(1);
  },
);

test("a word whose letters all have bindings is detected as typing", async () => {
  const driver = new ReviewDriver(buildSubmittedSession(), renderContext);
  await driver.type("yes", 100);
  await driver.press(KEYS.enter);
  expect(driver.decisions).toEqual([]);
});

test("requesting changes requires only the 500 ms input delay", async () => {
  const driver = new ReviewDriver(buildSubmittedSession(), renderContext);
  await driver.press("т", "n", KEYS.enter);
  expect(driver.decisions).toMatchObject([{ type: "rejected" }]);
});
