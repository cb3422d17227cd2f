import { type Block, parseBlocks } from "./blocks.ts";
import { findDeclaredFiles, hasCompleteFileDeclarations } from "./files/declared.ts";
import { type FileIntent, type FileReference, findFileReferences, type ReferenceContext } from "./files/intent.ts";
import type { FrontMatter } from "./front-matter-fields.ts";
import { findEnclosingSection, type Outline, type Section } from "./outline.ts";
import { isImplementationRole, type SectionRole } from "./section-roles.ts";
import type { Step } from "./steps.ts";
import { removeTestDeclarations } from "./test-declarations.ts";

/** A file, directory or glob that a plan references. It is stored as JSON in events. */
export interface PlannedFile {
  readonly path: string;
  readonly isNew: boolean;
  /** True if the change is optional: the path is reported neither as unplanned nor as unchanged. */
  readonly mentioned: boolean;
  /** True if `path` is complete, as in a `Files:` line. Otherwise `math.ts` also matches `src/utils/math.ts`. */
  readonly exact?: boolean;
}

interface ParsedPlan {
  readonly blocks: readonly Block[];
  readonly outline: Outline;
  readonly steps: readonly Step[];
  readonly frontMatter: FrontMatter | undefined;
}

/** In ascending precedence, for a path that is referenced with several intents. */
const PRECEDENCE: readonly (FileIntent | undefined)[] = [undefined, "mention", "rule-out", "change", "create"];

/** Returns the plan's unique paths in document order. If the plan has `Files:` lines, only those are used. */
export function findPlannedFiles(plan: ParsedPlan): PlannedFile[] {
  const { outline, steps, frontMatter } = plan;
  const blocks = removeTestDeclarations(plan.blocks);
  const declared = hasCompleteFileDeclarations(blocks, steps.length) ? findDeclaredFiles(blocks) : undefined;
  const inFrontMatter = declared ? [] : (frontMatter?.files ?? []);
  const stepByBlock = mapBlocksToSteps(blocks, outline, steps);
  const inBody = blocks.flatMap((block, index): FileReference[] => {
    const [section, step] = [outline.sectionByBlock[index], stepByBlock[index]];
    const isPlanTitle = block.kind === "heading" && !section;
    // A step heading with an inherited role, such as "Step 1" below "Validation", is treated as a `work` section.
    const stepSection = step && outline.sectionByBlock[step.block];
    const hasInheritedRole =
      stepSection?.block === step?.block && stepSection?.hasOwnRole === false && section?.role === stepSection.role;
    const role = isPlanTitle ? "topic" : hasInheritedRole ? "work" : section?.role;
    const context = step?.block === index ? "step" : getReferenceContext(role, step);
    const references = declared?.[index] ?? findFileReferences(block, context);
    // The files of a completed step have already changed, so further changes are optional.
    return step?.done ? references.map((reference) => ({ ...reference, intent: "mention" })) : references;
  });
  return mergeFileReferences([...inFrontMatter.map((path): FileReference => ({ path, intent: "change" })), ...inBody]);
}

/** Returns the files in the `Files:` lines of each step. */
export function findStepFiles({ blocks, outline, steps }: ParsedPlan): PlannedFile[][] {
  const stepByBlock = mapBlocksToSteps(blocks, outline, steps);
  const declared = Map.groupBy(findDeclaredFiles(removeTestDeclarations(blocks)), (_, index) => stepByBlock[index]);
  return steps.map((step) => mergeFileReferences(declared.get(step)?.flat() ?? []));
}

function mapBlocksToSteps(
  blocks: readonly Block[],
  { sectionByBlock }: Outline,
  steps: readonly Step[],
): (Step | undefined)[] {
  const stepByStartBlock = new Map(steps.map((step) => [step.block, step]));
  const isStep = ({ block }: Section): boolean => stepByStartBlock.has(block);
  let step: Step | undefined;
  return blocks.map(({ depth }, index) => {
    if (depth === 0)
      step =
        stepByStartBlock.get(index) ??
        stepByStartBlock.get(findEnclosingSection(sectionByBlock[index], isStep)?.block ?? -1);
    return step;
  });
}

/** Returns the files that the review comment `text` references, except files that `text` excludes from changes. */
export function findFilesInComment(text: string): PlannedFile[] {
  return mergeFileReferences(parseBlocks(text).flatMap((block) => findFileReferences(block, "work")));
}

function getReferenceContext(role: SectionRole | undefined, step: Step | undefined): ReferenceContext {
  if (role === "excluded") return "excluded";
  if (role) return isImplementationRole(role) ? "work" : "elsewhere";
  return step ? "work" : "unknown";
}

function mergeFileReferences(references: readonly FileReference[]): PlannedFile[] {
  const referenceByPath = new Map<string, FileReference>();
  for (const reference of references) {
    if (PRECEDENCE.indexOf(reference.intent) > PRECEDENCE.indexOf(referenceByPath.get(reference.path)?.intent))
      referenceByPath.set(reference.path, reference);
  }
  return [...referenceByPath.values()]
    .filter(({ intent }) => intent !== "rule-out")
    .map(({ intent, ...file }) => ({ ...file, isNew: intent === "create", mentioned: intent === "mention" }));
}
