// Pi provides its packages only to files that it compiles with Babel. With plain imports, Babel would compile the whole
// bundle in an installed package, and a checkout would load a second Pi from node_modules. So Pi compiles only
// index.ts, which injects the packages into the chunks that Node loads natively.
import type { Plugin } from "esbuild";
import manifest from "../../package.json" with { type: "json" };

export const hostPackages = Object.keys(manifest.peerDependencies);

const INJECTED_MODULES = 'globalThis[Symbol.for("pi-plan.host-modules")]';

/** Resolves imports of Pi's packages to the modules that index.ts injects, and adds each name to `imported`. */
export function createHostModulesPlugin(imported: Set<string>): Plugin {
  return {
    name: "host-modules",
    setup(build) {
      const filter = new RegExp(`^(${hostPackages.join("|")})(/|$)`);
      build.onResolve({ filter }, ({ path }) => ({ path, namespace: "host" }));
      build.onLoad({ filter, namespace: "host" }, ({ path }) => {
        imported.add(path);
        // Uses a prototype, because esbuild copies a module's hundreds of own properties for each importer.
        return { contents: `module.exports = Object.create(${INJECTED_MODULES}.get("${path}"));` };
      });
    },
  };
}
