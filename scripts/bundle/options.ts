import type { BuildOptions, Plugin } from "esbuild";
import { root } from "../paths.ts";
import { findReplacement, REPLACED_IMPORTS } from "./replacements/index.ts";

const replacements: Plugin = {
  name: "replacements",
  setup(build) {
    build.onResolve({ filter: REPLACED_IMPORTS }, ({ path, importer }) => ({ path: findReplacement(path, importer) }));
  },
};

/** The esbuild options for all code that renders with Ink. */
export const sharedOptions = {
  absWorkingDir: root,
  bundle: true,
  format: "esm",
  platform: "node",
  target: "node26",
  // Otherwise esbuild converts such literals to `new RegExp`, which Ink would call for every rendered character.
  supported: { "regexp-unicode-property-escapes": true },
  jsx: "automatic",
  outExtension: { ".js": ".mjs" },
  // With DEV off, Ink never imports its bridge to the optional React DevTools.
  define: { "process.env.NODE_ENV": '"production"', "process.env.DEV": '"false"' },
  external: ["*/devtools.js"],
  // Bundled CommonJS packages still `require` Node's own modules.
  banner: { js: 'const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);' },
  // Its main file is UMD, whose `require` calls no bundler can follow.
  alias: { "jsonc-parser": "jsonc-parser/lib/esm/main.js" },
  plugins: [replacements],
} satisfies BuildOptions;
