import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { build, type Metafile } from "esbuild";
import { LANGUAGES } from "../../src/core/verification/mutants/languages.ts";
import { root } from "../paths.ts";
import { sharedOptions } from "./options.ts";

export const WASM_DIRECTORY = path.dirname(createRequire(import.meta.url).resolve("@vscode/tree-sitter-wasm"));

/** Returns the worker's files by name. It shares no chunk with the extension, because a thread has no Pi modules. */
export async function bundleMutantWorker(): Promise<{ files: Map<string, Uint8Array>; metafile: Metafile }> {
  const { outputFiles, metafile } = await build({
    ...sharedOptions,
    // Tree-sitter's loader is a CommonJS script.
    define: { ...sharedOptions.define, __filename: "import.meta.filename" },
    entryPoints: [path.join(root, "src/pi/verification/mutation/worker.ts")],
    outfile: "mutant-worker.mjs",
    legalComments: "none",
    metafile: true,
    write: false,
  });
  const files = new Map(outputFiles.map((file) => [path.basename(file.path), file.contents]));
  for (const name of ["tree-sitter.wasm", ...LANGUAGES.map(({ grammar }) => `tree-sitter-${grammar}.wasm`)])
    files.set(name, readFileSync(path.join(WASM_DIRECTORY, name)));
  return { files, metafile };
}
