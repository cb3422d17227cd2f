// Files of which only a part is a test or configuration, such as the scripts of a package.json.
import { parse as parseToml, stringify as stringifyToml } from "smol-toml";

/** Both methods throw if a text does not parse. A missing file is the empty string. */
export interface FilePart {
  /** Returns the part of `text`, in a form that ignores the formatting of a manifest. */
  extract(text: string): string;
  /** Returns `text` with the part taken from `other`. */
  replace(text: string, other: string): string;
}

type Table = Record<string, unknown>;

export function selectJsonKeys(keys: readonly string[]): FilePart {
  return selectKeys(
    keys,
    (text) => JSON.parse(text || "{}"),
    (table) => `${JSON.stringify(table, undefined, 2)}\n`,
  );
}

export function selectTomlKeys(keys: readonly string[]): FilePart {
  return selectKeys(keys, parseToml, stringifyToml);
}

/** A dotted key names a value in a nested table. */
function selectKeys(
  keys: readonly string[],
  parse: (text: string) => Table,
  stringify: (table: Table) => string,
): FilePart {
  const paths = keys.map((key) => key.split("."));
  return {
    extract(text) {
      const table = parse(text);
      return JSON.stringify(paths.map((path) => getValue(table, path)));
    },
    replace(text, other) {
      const source = parse(other);
      return stringify(paths.reduce((table, path) => setValue(table, path, getValue(source, path)), parse(text)));
    },
  };
}

function getValue(table: Table, path: readonly string[]): unknown {
  return path.reduce<unknown>((value, key) => Object(value)[key], table);
}

function setValue(table: Table, path: readonly string[], value: unknown): Table {
  const [key, ...rest] = path;
  if (key === undefined || getValue(table, path) === value) return table;
  return { ...table, [key]: rest.length > 0 ? setValue(Object(table[key]), rest, value) : value };
}

/** Selects the whole file, except for the matches of `dependencies`. */
export function selectAllExcept(dependencies: RegExp): FilePart {
  return {
    extract: (text) => text.replace(dependencies, "").replace(/\s+/g, ""),
    replace: (_text, other) => other,
  };
}
