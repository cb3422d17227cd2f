import { exceedsByteLimit, formatSingleLine } from "../text.ts";
import { type Block, parseBlocks } from "./blocks.ts";
import type { CheckError, ParsedChecks } from "./checks/verify-block.ts";
import { findChecks, findManualChecks } from "./checks.ts";
import { findPlannedFiles, type PlannedFile } from "./files.ts";
import type { FrontMatter } from "./front-matter-fields.ts";
import { findOutline, type Outline } from "./outline.ts";
import { findStepDetails } from "./steps/details.ts";
import { findSteps, type Step } from "./steps.ts";
import { type DeclaredTests, findTestDeclarations } from "./test-declarations.ts";
import { findFrontMatter, findTitle } from "./title.ts";

export const MAX_PLAN_BYTES = 1024 * 1024;
const ESCAPED_BLOCK_START = /\\n(?:(?:\\r)?\\n(?=[^\s.,])| *(?:#{1,6}|[-*+]|\d+[.)]) )/g;

/** Returns the reason why `text` is not a valid plan, phrased to follow "The plan", or `undefined`. */
export function findPlanTextError(text: string): string | undefined {
  if (!/[^\s\p{Cc}\p{Default_Ignorable_Code_Point}]/u.test(text)) return "is blank";
  if (exceedsByteLimit(text, MAX_PLAN_BYTES)) return "is over 1 MiB";
  return undefined;
}

/** Returns how the model mis-encoded `text` in a tool call, phrased to follow "The plan", or `undefined`. */
export function findPlanEncodingError(text: string): string | undefined {
  const plan = text.trim();
  if (hasEscapedNewlines(plan)) return "contains literal \\n sequences instead of line breaks";
  if (isWrappedInFence(plan)) return "is entirely wrapped in a code fence";
  return undefined;
}

/** Detects escaped newlines: outside quotes, a literal `\n` starts at least as many blocks as `plan` has lines. */
function hasEscapedNewlines(plan: string): boolean {
  const escaped = plan.replace(/`[^`\n]*`|(?<!\w)'[^'\n]{0,40}'|"[^"\n]{0,40}"/g, "code").match(ESCAPED_BLOCK_START);
  return escaped !== null && escaped.length >= plan.split("\n").length;
}

function isWrappedInFence(plan: string): boolean {
  const lines = plan.split("\n").map((line) => line.trim());
  const [, fence, language] = /^(`{3,}|~{3,}) *(markdown|md|text|txt|plaintext)?$/i.exec(lines[0] ?? "") ?? [];
  if (!fence || lines.length < 3 || lines.at(-1) !== fence) return false;
  // A valid plan can start with one code block and end with another. In that case `next` closes the first block.
  const next = lines.slice(1, -1).find((line) => line.startsWith(fence));
  return next !== fence || /^m/i.test(language ?? "");
}

/** The text of one plan version. It is parsed lazily, so restoring a long session does not parse every version. */
export class PlanDocument {
  readonly text: string;
  #blocks?: readonly Block[];
  #outline?: Outline;
  #frontMatter?: FrontMatter;
  #steps?: readonly Step[];
  #files?: readonly PlannedFile[];
  #checks?: ParsedChecks;
  #declarations?: DeclaredTests;
  #title?: string;

  constructor(text: string) {
    this.text = text;
  }

  get blocks(): readonly Block[] {
    this.#blocks ??= parseBlocks(this.text);
    return this.#blocks;
  }

  get outline(): Outline {
    this.#outline ??= findOutline(this.blocks);
    return this.#outline;
  }

  get frontMatter(): FrontMatter | undefined {
    this.#frontMatter ??= findFrontMatter(this.blocks);
    return this.#frontMatter;
  }

  get steps(): readonly Step[] {
    this.#steps ??= findSteps(this.text, this.blocks, this.outline, this.frontMatter);
    return this.#steps;
  }

  get files(): readonly PlannedFile[] {
    this.#files ??= findPlannedFiles(this);
    return this.#files;
  }

  get declarations(): DeclaredTests {
    this.#declarations ??= findTestDeclarations(this.blocks);
    return this.#declarations;
  }

  get stepDetails(): readonly string[] {
    return findStepDetails(this.blocks, this.outline, this.steps);
  }

  /** The commands from the verify blocks, which approval authorizes to run. */
  get checks(): readonly string[] {
    this.#checks ??= findChecks(this.blocks);
    return this.#checks.checks;
  }

  get checkErrors(): readonly CheckError[] {
    this.#checks ??= findChecks(this.blocks);
    return this.#checks.errors;
  }

  get manualChecks(): readonly string[] {
    return findManualChecks(this.blocks, this.outline, this.steps);
  }

  get title(): string {
    this.#title ??= summarizeMarkdown(findTitle(this.text.trimStart()) ?? "Plan", 100);
    return this.#title;
  }
}

let cachedDocument: WeakRef<PlanDocument> | undefined;

/** Returns a document for `text`. The last result is cached, so validating and storing a submission parse it once. */
export function getPlanDocument(text: string): PlanDocument {
  const cached = cachedDocument?.deref();
  const document = cached?.text === text ? cached : new PlanDocument(text);
  cachedDocument = new WeakRef(document);
  return document;
}

/** Returns `markdown` as one line of at most `maxLength` characters, without backticks or `**` outside code spans. */
export function summarizeMarkdown(markdown: string, maxLength: number): string {
  return formatSingleLine(markdown.slice(0, maxLength * 4).replace(/`([^`]+)`|`|\*\*(?!\/)/g, "$1"), maxLength);
}
