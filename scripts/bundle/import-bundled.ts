import path from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import { cache } from "../paths.ts";
import { hostPackages } from "./host-modules.ts";
import { sharedOptions } from "./options.ts";

/** Bundles and imports `source`, which depends on JSX. Its `import.meta` refers to the bundle in .cache. */
export async function importBundled<Exports>(source: string): Promise<Exports> {
  const outfile = path.join(cache, `${path.parse(source).name}.mjs`);
  await build({
    ...sharedOptions,
    external: [...sharedOptions.external, ...hostPackages],
    entryPoints: [source],
    outfile,
  });
  return import(pathToFileURL(outfile).href);
}
