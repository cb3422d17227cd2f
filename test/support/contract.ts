// Pins stored and public names in test/fixtures/contract, one per line, where a symbol rename cannot reach them.
import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect } from "vitest";

/**
 * Compares `lines` with the contract file `name`. `vitest --update` adds new lines, but never removes a pinned one:
 * that is a breaking change, and needs an edit of the file.
 */
export async function expectContract(name: string, lines: readonly string[]): Promise<void> {
  const file = path.resolve("test/fixtures/contract", `${name}.txt`);
  const actualLines = new Set(lines);
  const pinnedLines = existsSync(file) ? readFileSync(file, "utf8").trimEnd().split("\n") : [];
  const missingLines = pinnedLines.filter((line) => !actualLines.has(line));
  expect(
    missingLines,
    `Names pinned in ${name}.txt were removed or changed; see src/core/migrations/README.md`,
  ).toEqual([]);
  await expect(`${[...actualLines].sort().join("\n")}\n`).toMatchFileSnapshot(file);
}

/** Returns one line per node and per enum value of a JSON schema, without descriptions. `?` marks an optional key. */
export function flattenSchema(keyPath: string, schema): string[] {
  const { properties = {}, required = [], patternProperties = {}, items, anyOf = [], ...keywords } = schema;
  const { description: _, enum: enumValues = [], type, ...constraints } = keywords;
  const formattedConstraints = Object.entries(constraints).map(([keyword, value]) => `${keyword}=${value}`);
  const formatKey = (key: string) => (required.includes(key) ? key : `${key}?`);
  return [
    [`${keyPath}:`, type ?? [], ...formattedConstraints.sort()].flat().join(" ").replace(/:$/, ""),
    ...enumValues.map((value) => `${keyPath} = ${value}`),
    ...Object.entries(properties).flatMap(([key, child]) => flattenSchema(`${keyPath}.${formatKey(key)}`, child)),
    ...Object.values(patternProperties).flatMap((child) => flattenSchema(`${keyPath}.*`, child)),
    ...(items ? flattenSchema(`${keyPath}[]`, items) : []),
    ...anyOf.flatMap((variant, index) => flattenSchema(`${keyPath}|${index}`, variant)),
  ];
}

/** Returns the key path and type of each primitive in a JSON value, for data that has no exported schema. */
export function flattenValue(keyPath: string, value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => flattenValue(`${keyPath}[]`, item));
  if (value === null) return [`${keyPath}: null`];
  if (typeof value !== "object") return value === undefined ? [] : [`${keyPath}: ${typeof value}`];
  return Object.entries(value).flatMap(([key, child]) => flattenValue(`${keyPath}.${key}`, child));
}
