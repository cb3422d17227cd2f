import { type Static, type TSchema, Type } from "typebox";
import { Value } from "typebox/value";
import { formatSingleLine } from "./text.ts";

interface SettingDefinition<Value> {
  readonly defaultValue: Value;
  /** Describes the valid values. Completes the error message "must be …". */
  readonly expected: string;
  readonly schema: TSchema;
}

function defineSetting<Schema extends TSchema>(
  defaultValue: Static<Schema>,
  expected: string,
  schema: Schema,
): SettingDefinition<Static<Schema>> {
  return { defaultValue, expected, schema };
}

const defineEnum = <const Value extends string>(defaultValue: Value, ...others: Value[]): SettingDefinition<Value> => ({
  defaultValue,
  expected: `one of "${[defaultValue, ...others].join('", "')}"`,
  schema: Type.Enum([defaultValue, ...others]),
});
const nonBlankString = Type.String({ pattern: "\\S" });
const defineBoolean = (defaultValue: boolean): SettingDefinition<boolean> =>
  defineSetting(defaultValue, "true or false", Type.Boolean());
const defineList = (itemDescription: string): SettingDefinition<readonly string[]> =>
  defineSetting([], `a list of ${itemDescription}`, Type.Array(nonBlankString));
const defineSeconds = (defaultValue: number): SettingDefinition<number> =>
  defineSetting(defaultValue, "a number of seconds above 0", Type.Number({ exclusiveMinimum: 0 }));
const modelSetting: SettingDefinition<string | undefined> = {
  defaultValue: undefined,
  expected: '"provider/model", optionally with ":thinking-level"',
  schema: Type.String({ pattern: "^[^\\s/]+/\\S+$" }),
};

// Requires Ctrl, Alt, Super or a function key, because any other shortcut would trigger while typing.
const SHORTCUT_PATTERN =
  /^(?:(?=.*(?:ctrl|alt|super)\+)(?:(?:ctrl|alt|shift|super)\+)+(?:[!-~]|space|enter|tab|up|down|left|right|home|end)|f[1-9]|f1[0-2])$/i;

export const SETTING_DEFINITIONS = {
  autoSubmitSeconds: defineSeconds(60),
  modelCanEnter: defineBoolean(true),
  shortcut: defineSetting(
    "ctrl+alt+p",
    'a key such as "ctrl+alt+p" or "f6"',
    Type.String({ pattern: SHORTCUT_PATTERN }),
  ),
  allowTools: defineList("tool names"),
  allowCommands: defineList("command prefixes"),
  sandbox: defineEnum("auto", "required", "off"),
  plansDir: defineSetting(".pi/plans", "a directory path", nonBlankString),
  scope: defineEnum("report", "ask", "off"),
  planModel: modelSetting,
  buildModel: modelSetting,
  researchModel: modelSetting,
  allowExactCommands: defineList("exact commands"),
  askToAllow: defineBoolean(true),
  flag: defineBoolean(true),
  checks: defineList("commands"),
  checkSeconds: defineSeconds(600),
  trialSeconds: defineSetting(120, "a number of seconds, 0 or more", Type.Number({ minimum: 0 })),
  mutationSeconds: defineSetting(60, "a number of seconds, 0 or more", Type.Number({ minimum: 0 })),
  notify: defineBoolean(true),
  startInPlanMode: defineBoolean(false),
  instructions: { defaultValue: undefined, expected: "a string", schema: Type.String() } as SettingDefinition<
    string | undefined
  >,
  checkpoints: defineBoolean(true),
};

export type Settings = {
  readonly [Key in keyof typeof SETTING_DEFINITIONS]: (typeof SETTING_DEFINITIONS)[Key]["defaultValue"];
} & {
  /** Set if a value of the wrong type may have discarded the configured `checks`. */
  readonly checksError?: { readonly command: string; readonly problem: string };
};

/** Parses the `plan` section of Pi's settings. Invalid values use their defaults and are listed in `problems`. */
export function parseSettings(section: unknown): { settings: Settings; problems: string[] } {
  const definitions = new Map<string, SettingDefinition<unknown>>(Object.entries(SETTING_DEFINITIONS));
  const settings = Object.fromEntries([...definitions].map(([key, definition]) => [key, definition.defaultValue]));
  const problems: string[] = [];
  const isObject = section !== undefined && Value.Check(Type.Object({}), section);
  if (section !== undefined && !isObject) {
    problems.push('The setting "plan" must be an object. Using the defaults.');
    settings.checksError = { command: "plan", problem: "is a setting that must be an object" };
  }
  for (const [key, value] of Object.entries(isObject ? section : {})) {
    const definition = definitions.get(key);
    const name = `plan.${formatSingleLine(key, 60)}`;
    if (!definition) problems.push(`${name} is not a pi-plan setting and is ignored. Check its spelling.`);
    else if (Value.Check(definition.schema, value)) settings[key] = value;
    else {
      const problem = `must be ${definition.expected}, not ${formatSingleLine(JSON.stringify(value), 60)}`;
      problems.push(`${name} ${problem}. Using the default.`);
      if (key === "checks") settings.checksError = { command: name, problem };
    }
  }
  return { settings: settings as Settings, problems };
}
