import { renderToString } from "ink";
import { expect, test } from "vitest";
import { PLAIN_THEME, stripStyles } from "../../../src/ui/base/theme.ts";
import { QuestionsDialog } from "../../../src/ui/QuestionsDialog.tsx";
import { CLIENTS_QUESTION, openQuestionsDialog, STORE_QUESTION } from "../../../stories/dialogs.ts";
import { encodePaste, KEYS } from "../../../stories/view-driver.ts";

const { enter, escape: esc, down, up, tab, left } = KEYS;

function openDialog(questions, size = { columns: 80, rows: 24 }) {
  const driver = openQuestionsDialog(questions, { size, theme: PLAIN_THEME });
  const frame = () => stripStyles(renderToString(<QuestionsDialog store={driver.view.store} />, size));
  return Object.assign(driver, { frame });
}

test.each([
  ["Enter selects the recommended option", STORE_QUESTION, [enter], { chosen: ["Redis"] }],
  ["the arrow keys move the focus", STORE_QUESTION, [down, down, up, enter], { chosen: ["Postgres"] }],
  ["a digit selects an option", STORE_QUESTION, ["1", "3", "5", enter], { chosen: ["Signed cookies"] }],
  [
    "a custom answer keeps its line breaks",
    STORE_QUESTION,
    ["4", ..."a 1", "\n", encodePaste("b\rc"), enter],
    { chosen: [], words: "a 1\nb\nc" },
  ],
  ["an empty custom answer is not accepted", STORE_QUESTION, ["4", enter, up, enter], { chosen: ["Signed cookies"] }],
  ["Esc keeps the custom text", STORE_QUESTION, ["4", ..."v7", esc, enter], { chosen: ["Redis"], words: "v7" }],
  [
    "digits and Space toggle options",
    CLIENTS_QUESTION,
    ["3", "2", "1", down, " ", enter],
    { chosen: ["Web", "Android"] },
  ],
  ["with no checked option, Enter selects the focused option", CLIENTS_QUESTION, [down, enter], { chosen: ["iOS"] }],
  [
    "checked options and custom text are both submitted",
    CLIENTS_QUESTION,
    ["2", "4", ..."TV", enter],
    { chosen: ["iOS"], words: "TV" },
  ],
  [
    "Enter prefers the focused option to an earlier selection",
    STORE_QUESTION,
    ["2", down, enter],
    { chosen: ["Signed cookies"] },
  ],
  ["Esc submits unconfirmed custom text", STORE_QUESTION, ["4", ..."v7", esc, esc], { chosen: [], words: "v7" }],
  ["Esc submits an empty answer", STORE_QUESTION, [down, esc], { chosen: [] }],
])("%s", async (_name, question, keys, answer) => {
  const driver = openDialog([question]);
  await driver.press(...keys);
  expect(driver.given).toEqual([{ answers: [{ question: question.question, ...answer }], stopped: false }]);
});

test.each([
  ["Enter advances, and submits after the last question", [enter, "2", enter], [["Redis"], ["iOS"]]],
  ["Esc skips the remaining questions", [enter, down, esc], [["Redis"], []]],
  ["Esc submits unconfirmed checked options", [enter, "2", esc], [["Redis"], ["iOS"]]],
  ["Tab keeps the selection after the focus has moved", ["2", down, tab, enter], [["Postgres"], ["Web"]]],
  ["navigating back keeps checked options", [tab, "2", left, esc], [[], ["iOS"]]],
  ["Tab skips a question", [tab, enter], [[], ["Web"]]],
  ["an answer can be changed", [enter, left, "2", enter, enter], [["Postgres"], ["Web"]]],
])("with two questions, %s", async (_name, keys, chosen) => {
  const driver = openDialog([STORE_QUESTION, CLIENTS_QUESTION]);
  await driver.press(...keys);
  expect(driver.given.map(({ answers }) => answers.map((answer) => answer.chosen))).toEqual([chosen]);
});

test.each([
  ["Tab", [tab, enter], false],
  ["Ctrl+C", ["\x03"], true],
  ["Tab and then Ctrl+C", [tab, "\x03"], true],
])("custom text is submitted after leaving the text box with %s", async (_name, keys, stopped) => {
  const driver = openDialog([STORE_QUESTION, CLIENTS_QUESTION]);
  await driver.press("4", ..."a file", ...keys);
  expect(driver.given).toMatchObject([{ answers: [{ chosen: [], words: "a file" }, {}], stopped }]);
});

test("an arrow key immediately after Enter does not change the confirmed option", async () => {
  const driver = openDialog([STORE_QUESTION]);
  await driver.wait(500);
  await driver.type([enter, down], 150);
  expect(driver.given).toMatchObject([{ answers: [{ chosen: ["Redis"] }] }]);
});

test("typed text that contains a digit submits no answer", async () => {
  const driver = openDialog([STORE_QUESTION]);
  await driver.wait(5000);
  await driver.type("use 4 workers", 110);
  await driver.press(enter);
  expect(driver.given).toEqual([]);
  expect(driver.frame()).toMatch(/❯ 1\..*typing/s);
});

test("at 40x12 the arrows reach every word of a long question and its options, in both directions", async () => {
  const createWords = (prefix) => Array.from({ length: 60 }, (_, index) => `${prefix}${index}.`);
  const [question, label, description, other] = [..."qldo"].map((prefix) => createWords(prefix).join(" "));
  const driver = openDialog([{ question, options: [{ label, description }, { label: other }] }], {
    columns: 40,
    rows: 12,
  });
  for (const key of [down, up]) {
    const frames = [driver.frame()];
    while (frames.at(-1) !== frames.at(-2)) {
      await driver.type([key]);
      frames.push(driver.frame());
    }
    expect([..."qldo"].flatMap(createWords).filter((word) => !frames.join().includes(word))).toEqual([]);
    expect(Math.max(...frames.map((frame) => frame.split("\n").length))).toBe(7);
  }
});
