import type { SurvivingMutant } from "../../state/mutation-results.ts";

/** Consecutive lines with surviving mutants. */
export interface UntestedChange {
  readonly path: string;
  readonly line: number;
  readonly endLine: number;
  readonly survivors: readonly SurvivingMutant[];
}

/** Merges adjacent and overlapping survivors. The result is sorted by path and line. */
export function mergeSurvivors(survivors: readonly SurvivingMutant[]): UntestedChange[] {
  const changes: UntestedChange[] = [];
  for (const survivor of survivors.toSorted((a, b) => a.path.localeCompare(b.path, "en") || a.line - b.line)) {
    const { path, line, endLine } = survivor;
    const last = changes.at(-1);
    if (last?.path === path && line <= last.endLine + 1) {
      const merged = { ...last, endLine: Math.max(last.endLine, endLine), survivors: [...last.survivors, survivor] };
      changes[changes.length - 1] = merged;
    } else changes.push({ path, line, endLine, survivors: [survivor] });
  }
  return changes;
}
