// Checks every relative import in src/, including type-only and dynamic imports, against LAYERS. Run by `npm run lint`.
import { globSync, readFileSync } from "node:fs";
import { posix } from "node:path";

const CORE = ["core/*"];
const FILE_IO = ["core", "core/document", "core/state", "fs"];
const UI = [...CORE, "src", "ui/*"];
const FEATURE = [...CORE, "src", "fs", "sandbox", "snapshots", "storage", "pi/runtime"];

/**
 * Maps each layer, lowest first, to the layers that it may import. A layer never imports one that is listed after it,
 * which rules out cycles. `core/*` matches `core` and its directories. The files directly in src, src/core, src/ui and
 * src/pi form the layers `src`, `core`, `ui` and `pi`. A nested directory belongs to its parent's layer.
 */
const LAYERS: Readonly<Record<string, readonly string[]>> = {
  core: [],
  "core/gate": CORE,
  "core/document": CORE,
  "core/state": ["core", "core/document"],
  "core/operations": CORE,
  "core/verification": CORE,
  "core/migrations": CORE,
  "core/persistence": CORE,
  "core/prompts": CORE,
  "core/use-cases": CORE,
  "core/report": CORE,
  "core/screens": CORE,
  src: CORE,
  fs: FILE_IO,
  "test-reports": [...FILE_IO, "core/verification"],
  sandbox: [...FILE_IO, "core/gate", "core/verification", "test-reports"],
  snapshots: [...FILE_IO, "core/operations"],
  storage: [...FILE_IO, "core/persistence", "core/report"],
  "ui/base": UI,
  "ui/components": UI,
  "ui/markdown": UI,
  "ui/pager": UI,
  "ui/dashboard": UI,
  "ui/diff": UI,
  "ui/commit": UI,
  "ui/permission": UI,
  "ui/questions": UI,
  "ui/review": UI,
  "ui/undo": UI,
  ui: UI,
  "pi/runtime": CORE,
  "pi/ink": [...UI, "pi/runtime"],
  "pi/gate": FEATURE,
  "pi/headless": FEATURE,
  "pi/persistence": FEATURE,
  "pi/planning": FEATURE,
  "pi/recording": FEATURE,
  "pi/reports": FEATURE,
  "pi/review": FEATURE,
  "pi/commit": [...FEATURE, "pi/recording"],
  "pi/undo": [...FEATURE, "pi/recording"],
  "pi/verification": [...FEATURE, "pi/recording"],
  "pi/progress": [...FEATURE, "pi/recording", "pi/undo", "pi/verification"],
  pi: [...FEATURE, "pi/*"],
};

const LAYER_PATTERN = /^src\/((?:core|ui|pi)\/[^/]+|[^/]+)\//;
const IMPORT_PATTERN = /\b(?:from|import)\s*\(?\s*"(\.\.?\/[^"]+)"/g;

function getLayer(path: string): string {
  return LAYER_PATTERN.exec(path)?.[1] ?? posix.dirname(path);
}

function isImportAllowed(importer: string, imported: string): boolean {
  const lowerLayers = Object.keys(LAYERS).slice(0, Object.keys(LAYERS).indexOf(importer));
  const patterns = [imported, `${imported.split("/")[0]}/*`];
  return lowerLayers.includes(imported) && patterns.some((pattern) => LAYERS[importer]?.includes(pattern));
}

/** Returns one error message per forbidden import in `source`. `path` is a POSIX path that starts with `src/`. */
export function findLayerViolations(path: string, source: string): string[] {
  const importer = getLayer(path);
  if (!Object.hasOwn(LAYERS, importer)) return [`${path}: ${importer} is not a known layer.`];
  return [...source.matchAll(IMPORT_PATTERN)].flatMap(([, specifier = ""]) => {
    const imported = getLayer(posix.join(path, "..", specifier));
    if (imported === importer || isImportAllowed(importer, imported)) return [];
    return `${path}: ${importer} must not import ${imported} ("${specifier}").`;
  });
}

if (import.meta.main) {
  const violations = globSync("src/**/*.{ts,tsx}").flatMap((path) =>
    findLayerViolations(path.replaceAll("\\", "/"), readFileSync(path, "utf8")),
  );
  if (violations.length > 0) {
    console.error(violations.join("\n"));
    console.error("Move the shared code to a lower layer, inject it, or update LAYERS in scripts/check-layers.ts.");
    process.exitCode = 1;
  }
}
