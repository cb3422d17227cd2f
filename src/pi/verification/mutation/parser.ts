import { readFile } from "node:fs/promises";
import { join } from "node:path";
import TreeSitter from "@vscode/tree-sitter-wasm";
import type { ParseFunction } from "../../../core/verification/mutants/generate-mutants.ts";

/** Loads tree-sitter's runtime and each grammar from `wasmDirectory` on first use. */
export function createParse(wasmDirectory: string): ParseFunction {
  const parsers = new Map<string, Promise<TreeSitter.Parser>>();
  let initialization: Promise<void> | undefined;
  const loadParser = async (grammar: string): Promise<TreeSitter.Parser> => {
    initialization ??= TreeSitter.Parser.init({ locateFile: (name: string) => join(wasmDirectory, name) });
    await initialization;
    const language = await TreeSitter.Language.load(await readFile(join(wasmDirectory, `tree-sitter-${grammar}.wasm`)));
    return new TreeSitter.Parser().setLanguage(language);
  };
  return async (text, { grammar }) => {
    const tree = (await parsers.getOrInsertComputed(grammar, loadParser)).parse(text);
    if (!tree) throw new Error(`the ${grammar} parser returned no tree`);
    return { root: tree.rootNode, [Symbol.dispose]: () => tree.delete() };
  };
}
