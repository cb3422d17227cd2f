// Format 1 stored step counts and block indexes, whose meaning depends on the parser that produced them. This directory
// is a frozen copy of that parser, and its bugs are part of the format. Do not change its behaviour or share its code.
// For the same reason, package.json pins `marked` to an exact version, which must not be upgraded.
import { parseBlocks } from "./blocks.ts";
import { findPaths } from "./paths.ts";
import { findSteps } from "./steps.ts";

/** The result of the format-1 parser. Line numbers are 1-based. */
export interface Format1Plan {
  /** `line` is the first line of the step's block. Steps in the same paragraph share it. */
  readonly steps: { text: string; line: number }[];
  readonly paths: string[];
  /** Returns the first line of the block at `index`, or of the last block if `index` is out of range. */
  getBlockLine(index: number): number;
}

export function parseFormat1Plan(text: string): Format1Plan {
  const blocks = parseBlocks(text);
  const getBlockLine = (index: number): number => (blocks[index] ?? blocks.at(-1))?.line ?? 1;
  return {
    steps: findSteps(blocks).map((step) => ({ text: step.text, line: getBlockLine(step.block) })),
    paths: findPaths(blocks),
    getBlockLine,
  };
}
