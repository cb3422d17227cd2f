import { expect, test } from "vitest";
import { parseModelName } from "../../src/core/model-name.ts";
import { parseSettings } from "../../src/core/settings.ts";

const DEFAULTS = parseSettings(undefined).settings;

test("absent settings use the defaults and report no problems", () => {
  expect(parseSettings(undefined)).toMatchObject({
    problems: [],
    settings: { autoSubmitSeconds: 60, modelCanEnter: true, shortcut: "ctrl+alt+p", sandbox: "auto", scope: "report" },
  });
});

test.each([
  ["autoSubmitSeconds", 0],
  ["autoSubmitSeconds", "60"],
  ["modelCanEnter", "false"],
  ["shortcut", "p"],
  ["shortcut", "shift+p"],
  ["allowTools", "deploy"],
  ["allowCommands", [" "]],
  ["sandbox", true],
  ["plansDir", ""],
  ["scope", null],
  ["planModel", "opus"],
  ["sandboxx", "off"],
  ["toString", 1],
])("%s: %j is reported by name and replaced by the default", (key, value) => {
  expect(parseSettings({ [key]: value })).toEqual({
    settings: DEFAULTS,
    problems: [expect.stringContaining(`plan.${key} `)],
  });
});

test("an invalid value does not affect the other settings", () => {
  expect(parseSettings({ scope: "loud", sandbox: "off", shortcut: "f6" }).settings).toEqual({
    ...DEFAULTS,
    sandbox: "off",
    shortcut: "f6",
  });
});

test("a plan section that is not an object is reported", () => {
  expect(parseSettings(["off"])).toEqual({
    settings: { ...DEFAULTS, checksError: expect.objectContaining({ command: "plan" }) },
    problems: [expect.stringContaining('"plan"')],
  });
});

test.each([
  ["acme/big:high", { provider: "acme", id: "big", thinking: "high" }],
  ["router/acme/big:free", { provider: "router", id: "acme/big:free" }],
  ["local/coder:7b:off", { provider: "local", id: "coder:7b", thinking: "off" }],
])("parses the model name %s", (name, parts) => {
  expect(parseModelName(name)).toEqual(parts);
});
