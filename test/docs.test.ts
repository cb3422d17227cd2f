import { existsSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { completeCommand } from "../src/core/command.ts";
import { KNOWN_TOOLS } from "../src/core/gate/known-tools.ts";
import { PLAN_OPTION_DEFINITIONS } from "../src/core/plan-options.ts";
import { SETTING_DEFINITIONS } from "../src/core/settings.ts";
import { EVENT_SCHEMAS } from "../src/core/state/events.ts";
import { COMMIT_KEYS } from "../src/ui/commit/keys.ts";
import { formatKeyTableMarkdown } from "../src/ui/components/keys.ts";
import { DASHBOARD_KEYS } from "../src/ui/dashboard/keys.ts";
import { AFTER_STEP_KEYS, DIFF_KEYS, FINDINGS_KEYS, UNTESTED_KEYS } from "../src/ui/diff/keys.ts";
import { PERMISSION_KEYS } from "../src/ui/permission/keys.ts";
import { QUESTION_KEYS } from "../src/ui/questions/keys.ts";
import { REVIEW_KEYS } from "../src/ui/review/keys.ts";
import { UNDO_KEYS } from "../src/ui/undo/keys.ts";

const PAGES = [
  "CONTRIBUTING.md",
  "README.md",
  ...readdirSync("docs")
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];
const readPage = (page) => readFileSync(page, "utf8");
const formatCode = (...words) => words.flatMap((word) => (word ? `\`${word}\`` : [])).join(" ");

/** Returns the tables in `page` whose first column heading is `heading`. */
const findTables = (page, heading) =>
  readPage(page)
    .split("\n\n")
    .filter((part) => part.startsWith(`| ${heading} |`))
    .map((table) => table.trim());
const getRows = (table) =>
  table
    .split("\n")
    .slice(2)
    .map((row) =>
      row
        .split(/(?<!\\)\|/)
        .slice(1, -1)
        .map((cell) => cell.trim()),
    );

test("the key tables match the code", () => {
  expect(findTables("docs/keys.md", "Key")).toEqual(
    [
      REVIEW_KEYS,
      PERMISSION_KEYS,
      QUESTION_KEYS,
      DASHBOARD_KEYS,
      DIFF_KEYS,
      FINDINGS_KEYS,
      UNTESTED_KEYS,
      AFTER_STEP_KEYS,
      UNDO_KEYS,
      COMMIT_KEYS,
    ].map(formatKeyTableMarkdown),
  );
});

test("the table of plan options matches the code", () => {
  const rows = PLAN_OPTION_DEFINITIONS.map(
    ({ name, key, parameterDescription: parameter, flags, toggle, environmentVariable: variable, summary }) => [
      name,
      formatCode(parameter && key),
      formatCode(...flags),
      formatCode(toggle),
      formatCode(variable),
      summary,
    ],
  );
  expect(getRows(findTables("docs/usage.md", "Posture")[0])).toEqual(rows);
});

test("the settings table lists every setting with its default", () => {
  const rows = Object.entries(SETTING_DEFINITIONS).map(([key, { defaultValue: fallback }]) => [
    formatCode(key),
    formatCode(JSON.stringify(fallback)),
  ]);
  expect(getRows(findTables("docs/settings.md", "Key")[0]).map((row) => row.slice(0, 2))).toEqual(rows);
});

test("the events table lists every event", () => {
  expect(getRows(findTables("docs/format.md", "`type`")[0]).map(([type]) => type)).toEqual(
    Object.keys(EVENT_SCHEMAS).map((type) => formatCode(type)),
  );
});

test("every subcommand, flag and allowed tool is documented", () => {
  for (const { label } of completeCommand(""))
    expect(readPage("docs/usage.md")).toMatch(new RegExp(`\`(/plan )?${label}[\` ]`));
  for (const name of KNOWN_TOOLS.flatMap(({ names }) => names))
    expect(readPage("docs/gate.md")).toContain(formatCode(name));
});

test.each(PAGES)("the links in %s resolve", (page) => {
  const isBroken = (link) => {
    const [file, anchor] = link.split("#");
    const target = file ? path.join(path.dirname(page), file) : page;
    return (
      !existsSync(target) ||
      (anchor && !new RegExp(`^#+ ${anchor.replaceAll("-", "[ -]")}$`, "im").test(readPage(target)))
    );
  };
  expect((readPage(page).match(/(?<=\]\()(?!https:)[^)]+/g) ?? []).filter(isBroken)).toEqual([]);
});
