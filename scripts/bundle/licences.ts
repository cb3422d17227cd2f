import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import type { Metafile } from "esbuild";
import { root } from "../paths.ts";

const PACKAGE_DIRECTORY = /^.*node_modules\/(@[^/]+\/)?[^/]+/;

function formatLicenceNotice(directory: string): string {
  const read = (file: string) => readFileSync(path.join(directory, file), "utf8").trim();
  const { name, version, license, author } = JSON.parse(read("package.json"));
  const texts = readdirSync(directory)
    .filter((file) => /^(licen[cs]e|copying|notice)/i.test(file))
    .map(read);
  const credit = `By ${author?.name ?? author ?? "its authors"}. The package has no licence file.`;
  return [`${name} ${version} (${license})`, ...(texts.length > 0 ? texts : [credit])].join("\n\n");
}

/** Returns the licence text of every package that has code in the bundle. */
export function formatLicences(metafiles: readonly Metafile[]): string {
  const directories = metafiles
    .flatMap(({ outputs }) => Object.values(outputs))
    .flatMap(({ inputs }) => Object.keys(inputs))
    .flatMap((input) => input.match(PACKAGE_DIRECTORY)?.[0] ?? []);
  const notices = [...new Set(directories)].map((directory) => formatLicenceNotice(path.resolve(root, directory)));
  return `${[...new Set(notices)].sort().join(`\n\n${"-".repeat(80)}\n\n`)}\n`;
}
