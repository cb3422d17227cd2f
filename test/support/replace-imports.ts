// Applies the bundle's import replacements to Node's module resolution.
import { registerHooks } from "node:module";
import { pathToFileURL } from "node:url";
import { findReplacement } from "../../scripts/bundle/replacements/index.ts";

registerHooks({
  resolve(name, context, next) {
    const file = findReplacement(name, context.parentURL ?? "");
    return file ? { url: pathToFileURL(file).href, shortCircuit: true } : next(name, context);
  },
});
