// Locates the package of the Pi that the end-to-end tests run.
import { readFileSync } from "node:fs";
import { findPackageJSON } from "node:module";
import { pathToFileURL } from "node:url";
import { piCli } from "../../scripts/paths.ts";

const manifest = pathToFileURL(findPackageJSON(pathToFileURL(piCli)) ?? "");
const { main } = JSON.parse(readFileSync(manifest, "utf8"));

export const PI_SDK = new URL(main, manifest);
