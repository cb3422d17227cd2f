const YAML_KEY = /^["']?[\w$][\w .-]*["']?:(?: |$)/;
const OTHER_YAML = /^(?:$|[\s#\]}]|- )/;

/** Returns the line count of the front matter, including both delimiters. Returns 0 if `---` is a thematic break. */
export function countFrontMatterLines(lines: readonly string[]): number {
  if (lines[0]?.trimEnd() !== "---") return 0;
  const end = lines.findIndex((line, index) => index > 0 && !YAML_KEY.test(line) && !OTHER_YAML.test(line));
  const firstContentLine = lines.slice(1, end).find((line) => !/^\s*(?:#|$)/.test(line));
  return /^(?:---|\.\.\.)\s*$/.test(lines[end] ?? "") && YAML_KEY.test(firstContentLine ?? "") ? end + 1 : 0;
}
