// Pi coerces arguments before validating them: `null` would become the plan "null", and step 2.1 would become 2.
import type { Static, TSchema } from "typebox";
import { Value } from "typebox/value";
import { joinNonEmpty } from "../../core/text.ts";
import { SUBMIT_PARAMETERS } from "./tool-parameters.ts";

type ParsedArguments<Arguments> =
  { readonly args: Arguments; readonly problem?: undefined } | { readonly args?: undefined; readonly problem: string };

/** Validates `raw` against `schema`. The only coercions are `null` to absent, and a JSON string to its value. */
export function parseToolArguments<Schema extends TSchema>(
  schema: Schema,
  raw: unknown,
): ParsedArguments<Static<Schema>> {
  const args = normalizeArgument(schema, raw);
  if (Value.Check(schema, args)) return { args };
  const problems = Value.Errors(schema, args).map(({ instancePath, message }) =>
    joinNonEmpty(" ", [instancePath.slice(1).replaceAll("/", "."), message]),
  );
  return { problem: `The call was not run. Fix these arguments and retry: ${[...new Set(problems)].join("; ")}.` };
}

export function parseSubmitArguments(raw: unknown): ParsedArguments<Static<typeof SUBMIT_PARAMETERS>> {
  return parseToolArguments(SUBMIT_PARAMETERS, raw);
}

/** Returns a `prepareArguments` hook, which runs before Pi's coercion. An error that it throws is the tool result. */
export function createArgumentValidator<Schema extends TSchema>(schema: Schema): (raw: unknown) => Static<Schema> {
  return (raw) => {
    const { args, problem } = parseToolArguments(schema, raw);
    if (problem !== undefined) throw new Error(problem);
    return args as Static<Schema>;
  };
}

function normalizeArgument(schema: TSchema | undefined, raw: unknown): unknown {
  const { type, properties, items }: { type?: unknown; properties?: Record<string, TSchema>; items?: TSchema } =
    schema ?? {};
  const value = typeof raw === "string" && type !== undefined && type !== "string" ? tryParseJson(raw) : raw;
  if (Array.isArray(value)) return value.map((item) => normalizeArgument(items, item));
  if (!properties || typeof value !== "object" || value === null) return value;
  const fields = Object.entries(value).map(([name, field]) => [name, normalizeArgument(properties[name], field)]);
  return Object.fromEntries(fields.filter(([, field]) => field !== null));
}

function tryParseJson(text: string): unknown {
  try {
    return text.trim() === "" ? null : JSON.parse(text);
  } catch {
    return text;
  }
}
