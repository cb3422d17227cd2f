// This module is bundled separately and loaded only for plans with front matter, so it may export only functions.
import { parse } from "yaml";

/** The fields that other planning tools store in front matter. */
export interface FrontMatter {
  readonly title: string | undefined;
  readonly steps: readonly { readonly text: string; readonly done: boolean }[];
  readonly files: readonly string[];
}

export function parseFrontMatter(yaml: string): FrontMatter {
  const fields = parseYamlFields(yaml);
  return {
    title: [fields.title, fields.name].find(isNonBlankString),
    steps: ([fields.todos, fields.steps, fields.tasks].find(Array.isArray) ?? []).flatMap(parseStepEntry),
    files: ([fields.files_modified, fields.files].find(Array.isArray) ?? []).filter(isNonBlankString),
  };
}

function parseYamlFields(yaml: string): Record<string, unknown> {
  try {
    return Object(parse(yaml, { logLevel: "silent", uniqueKeys: false }));
  } catch {
    return {};
  }
}

function parseStepEntry(entry: unknown): FrontMatter["steps"] {
  const { content, title, name, description, text: textField, status, done } = Object(entry);
  const text = [entry, content, title, name, description, textField].find(isNonBlankString);
  return text ? [{ text: text.trim(), done: done === true || status === "completed" || status === "done" }] : [];
}

function isNonBlankString(value: unknown): value is string {
  return typeof value === "string" && value.trim() !== "";
}
