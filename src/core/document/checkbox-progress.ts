import { CHECKBOX, isCheckedMark } from "./checkboxes.ts";
import { PlanDocument } from "./document.ts";
import { findStepSources, findTextColumn } from "./steps/source.ts";

const LIST_MARKER = /^\s*(?:[-*+]|\d+[.)])\s+/;
const ANY_CHECKBOX = new RegExp(CHECKBOX, "gi");

/**
 * Returns a copy of `document` whose checkboxes match `done`, or `undefined` if its format cannot encode `done`. A step
 * whose state differs has all its checkboxes set; a completed step without a checkbox gets one.
 */
export function applyStepProgress(document: PlanDocument, done: readonly boolean[]): PlanDocument | undefined {
  const { steps, blocks, outline, text } = document;
  const lines = text.split("\n");
  const isDone = (index: number): boolean => done[index] ?? false;
  const spliceLine = (lineIndex: number, column: number, length: number, replacement: string): void => {
    const line = lines[lineIndex] ?? "";
    lines[lineIndex] = line.slice(0, column) + replacement + line.slice(column + length);
  };
  for (const [index, source] of findStepSources(lines, blocks, outline, steps).entries()) {
    const step = steps[index];
    if (!step || step.done === isDone(index)) continue;
    const kind = blocks[step.block]?.kind;
    if (kind === "front-matter") return undefined;
    for (const { lineIndex, column, mark } of source.checkboxes.toReversed()) {
      if (isCheckedMark(mark) !== isDone(index)) spliceLine(lineIndex, column, mark.length, isDone(index) ? "x" : " ");
    }
    if (source.checkboxes.length > 0) continue;
    const line = lines[source.lineIndex] ?? "";
    const column = kind === "item" ? (LIST_MARKER.exec(line)?.[0].length ?? -1) : findTextColumn(line, step.text);
    if (column < 0) return undefined;
    spliceLine(source.lineIndex, column, 0, "[x] ");
  }
  const updated = new PlanDocument(lines.join("\n"));
  const getTextWithoutCheckboxes = (stepText = ""): string => stepText.replace(ANY_CHECKBOX, "");
  const hasSameSteps =
    updated.steps.length === steps.length &&
    updated.steps.every(
      (step, index) =>
        getTextWithoutCheckboxes(step.text) === getTextWithoutCheckboxes(steps[index]?.text) &&
        step.done === isDone(index),
    );
  return hasSameSteps ? updated : undefined;
}
