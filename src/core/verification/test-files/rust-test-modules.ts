// Rust keeps unit tests in the file that they test, in modules marked `#[cfg(test)]`.
import type { FilePart } from "./file-parts.ts";

const MODULE_START =
  /^(?:#\[.*\]\s*)*?#\[cfg\((?:all\()?test\b.*\]\s*(?:#\[.*\]\s*)*(?:pub(?:\(\w+\))? )?mod (\w+)\s*[{;]/gm;
/** Braces, and the comments and literals in which a brace has no meaning. */
const TOKEN = /[{}]|\/\/.*|\/\*[\s\S]*?\*\/|\b[bc]?r(#*)"[\s\S]*?"\1|"(?:\\[\s\S]|[^"\\])*"|'(?:\\.[^']*|[^'\\])'/gu;

export const RUST_TEST_MODULES: FilePart = {
  /** Each module keeps its line number. */
  extract(text) {
    let [result, offset] = ["", 0];
    for (const module of findModules(text).values()) {
      const start = text.indexOf(module, offset);
      result += text.slice(offset, start).replace(/[^\n]/g, "") + module;
      offset = start + module.length;
    }
    return result;
  },
  replace(text, other) {
    const [ownModules, otherModules] = [findModules(text), findModules(other)];
    // Each module is replaced in place, so that rustfmt accepts the result.
    let result = text;
    for (const [name, module] of ownModules) result = result.replace(module, () => otherModules.get(name) ?? "");
    const addedModules = [...otherModules].flatMap(([name, module]) => (ownModules.has(name) ? [] : module));
    return `${[result.trimEnd(), ...addedModules].join("\n\n")}\n`;
  },
};

/** Returns the text of each top-level test module by its name. */
function findModules(text: string): Map<string, string> {
  return new Map(
    text.matchAll(MODULE_START).map(({ 0: header, 1: name = "", index }) => {
      const rest = text.slice(index + header.length);
      return [name, header.endsWith(";") ? header : header + rest.slice(0, findBlockEnd(rest))];
    }),
  );
}

function findBlockEnd(body: string): number {
  let depth = 1;
  for (const { 0: token, index } of body.matchAll(TOKEN)) {
    if (token === "{") depth++;
    else if (token === "}" && --depth === 0) return index + 1;
  }
  throw new Error("a test module has no closing brace");
}
