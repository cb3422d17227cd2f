import { copyFileSync } from "node:fs";
import path from "node:path";
import { build } from "esbuild";
import type { Manifest } from "../../index.ts";
import { root } from "../paths.ts";
import { createHostModulesPlugin } from "./host-modules.ts";
import { formatLicences } from "./licences.ts";
import { bundleMutantWorker } from "./mutant-worker.ts";
import { sharedOptions } from "./options.ts";
import { replaceFiles } from "./replace-files.ts";

const SOURCE = "src/pi/index.ts";
const ENTRY_FILE = "index.ts";

/** Bundles the extension into `outdir`, each dynamic import as a chunk of its own. */
export async function bundleExtension(outdir: string): Promise<void> {
  const imported = new Set<string>();
  const { outputFiles, metafile } = await build({
    ...sharedOptions,
    plugins: [...sharedOptions.plugins, createHostModulesPlugin(imported)],
    entryPoints: { main: path.join(root, SOURCE) },
    entryNames: "[name]-[hash]",
    splitting: true,
    outdir,
    legalComments: "none",
    metafile: true,
    write: false,
  });
  const worker = await bundleMutantWorker();
  const chunks = outputFiles.map((file) => [path.basename(file.path), file.text] as const);
  const files = new Map<string, string | Uint8Array>([...chunks, ...worker.files]);
  const main = [...files.keys()].find((name) => name.startsWith("main-")) ?? "";
  files.set("THIRD-PARTY-LICENSES.txt", formatLicences([metafile, worker.metafile]));
  // Written last, so that the manifest never references a missing chunk.
  files.set("manifest.json", JSON.stringify({ main, hostModules: [...imported].sort() } satisfies Manifest));
  replaceFiles(outdir, files);
}

/** Builds the extension in `directory`, outside the checkout, and returns the path of its entry file. */
export async function buildExtension(directory: string): Promise<string> {
  await bundleExtension(path.join(directory, "dist"));
  copyFileSync(path.join(root, ENTRY_FILE), path.join(directory, ENTRY_FILE));
  return path.join(directory, ENTRY_FILE);
}
