import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import type { TestProject } from "vitest/node";
import { buildExtension } from "../../scripts/bundle/extension.ts";

declare module "vitest" {
  interface ProvidedContext {
    extension: string;
    /** Pi's cache directory for compiled extensions. */
    compiled: string;
  }
}

/** Builds the extension outside the checkout, like an installed one, where `npm run build` cannot overwrite it. */
export default async function buildExtensionOnce(project: TestProject): Promise<() => void> {
  const directory = mkdtempSync(path.join(tmpdir(), "pi-plan-build-"));
  project.provide("extension", await buildExtension(directory));
  project.provide("compiled", mkdtempSync(path.join(directory, "compiled-")));
  project.onTestsRerun(async () => void (await buildExtension(directory)));
  return () => rmSync(directory, { recursive: true });
}
