// Loads Pi's plan-mode example, the baseline for the benchmarks.
import { readFile } from "node:fs/promises";
import path from "node:path";
import { transform } from "esbuild";
import { root } from "../scripts/paths.ts";

export const EXAMPLE = path.join(root, "node_modules/@earendil-works/pi-coding-agent/examples/extensions/plan-mode");

export type Gate = (command: string) => boolean;

/** Node strips no types under node_modules, so the example's source is compiled here. */
export async function loadExampleGate(): Promise<Gate> {
  const { code } = await transform(await readFile(path.join(EXAMPLE, "utils.ts"), "utf8"), { loader: "ts" });
  const { isSafeCommand } = await import(`data:text/javascript,${encodeURIComponent(code)}`);
  return isSafeCommand;
}
