import fs from "node:fs";
import path from "node:path";
import { PlanDocument } from "../src/core/document/document.ts";
import { compareScope } from "../src/core/document/scope.ts";
import { createRow, formatPercentage, type Row } from "./measure.ts";

/** A line of `labels.jsonl`. If a plan has several valid interpretations, `steps` and `first` list each. */
interface Label {
  readonly file: string;
  readonly steps: number | readonly number[];
  /** A substring of the first step. */
  readonly first: string | readonly string[];
  /** The files that a build changes if it follows the plan. */
  readonly changes?: readonly string[];
}

export interface PlanScore {
  readonly plans: number;
  readonly builds: number;
  /** One message per plan whose steps were parsed incorrectly. */
  readonly wrongSteps: readonly string[];
  /** One message per build that follows its plan but would get a scope warning. */
  readonly falsePositives: readonly string[];
}

/** Scores the Markdown plans in `directory` against its `labels.jsonl`. */
export function scorePlans(directory: string): PlanScore {
  const read = (file: string): string => fs.readFileSync(path.join(directory, file), "utf8");
  const plans = read("labels.jsonl")
    .trim()
    .split("\n")
    .map((line): Label => JSON.parse(line))
    .map((label) => ({ label, document: new PlanDocument(read(label.file)) }));
  return {
    plans: plans.length,
    builds: plans.filter(({ label }) => label.changes).length,
    wrongSteps: plans.flatMap(({ label, document }) => findStepMismatch(label, document) ?? []),
    falsePositives: plans.flatMap(({ label, document }) => findFalsePositive(label, document) ?? []),
  };
}

export function measurePlans(directory: string): Row[] {
  const { plans, builds, wrongSteps, falsePositives } = scorePlans(directory);
  const correctCount = plans - wrongSteps.length;
  const falsePositiveCount = falsePositives.length;
  return [
    createRow(
      "Plans from elsewhere: steps right",
      "at least 92%",
      formatPercentage(correctCount, plans),
      correctCount >= 0.92 * plans,
    ),
    createRow(
      "Faithful builds with a false alarm",
      "at most 15%",
      formatPercentage(falsePositiveCount, builds),
      falsePositiveCount <= 0.15 * builds,
    ),
  ];
}

function findStepMismatch({ file, steps, first }: Label, document: PlanDocument): string | undefined {
  const normalizeText = (text = ""): string => text.toLowerCase().replace(/[`*]/g, "");
  const firstStepText = normalizeText(document.steps[0]?.text);
  const matchesLabel = (count: number, variantIndex: number): boolean =>
    count === document.steps.length && firstStepText.includes(normalizeText([first].flat()[variantIndex]));
  return [steps].flat().some(matchesLabel)
    ? undefined
    : `${file}: ${document.steps.length} steps, not ${steps}: ${firstStepText}`;
}

function findFalsePositive({ file, changes }: Label, document: PlanDocument): string | undefined {
  if (!changes) return undefined;
  const { unplanned, untouched } = compareScope(document.files, changes, "/project");
  if (unplanned.length + untouched.length === 0) return undefined;
  return `${file}: not planned [${unplanned.join(", ")}], not changed [${untouched.join(", ")}]`;
}
