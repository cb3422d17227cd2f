import { expect, test } from "vitest";
import { bundleExtension } from "../../scripts/bundle/extension.ts";
import { replaceFiles } from "../../scripts/bundle/replace-files.ts";
import { createTestDirectory } from "../support/cleanup.ts";

async function buildBundle() {
  const dist = createTestDirectory();
  await bundleExtension(dist.path);
  return dist;
}

function findStartupCode(dist, file = dist.listFiles().find((name) => name.startsWith("main-"))) {
  const code = dist.read(file);
  const imports = Array.from(code.matchAll(/\b(?:import|from)\s*"\.\/([^"]+)"/g), ([, name]) => name);
  return [code, ...imports.map((name) => findStartupCode(dist, name))].join("\n");
}

test("React, Ink, the parsers and the decoders are in the bundle, but not in what Pi loads at start", async () => {
  const dist = await buildBundle();
  const everything = dist.listFiles().map((file) => dist.read(file));

  expect(findStartupCode(dist)).toContain("// src/core/tools.ts");
  for (const name of ["react", "ink", "markdown-it", "unbash", "jschardet", "iconv-lite", "@vscode/tree-sitter-wasm"]) {
    expect(everything.some((code) => code.includes(`node_modules/${name}/`))).toBe(true);
    expect(findStartupCode(dist).includes(`node_modules/${name}/`)).toBe(false);
  }
});

test("the licences cover the bundled packages, which exclude Pi's and the highlighter", async () => {
  const licences = (await buildBundle()).read("THIRD-PARTY-LICENSES.txt");
  const packages = licences.match(/^\S+(?= [\d.]+ \(.+\)$)/gm);

  expect(packages).toEqual(expect.arrayContaining(["ink", "ink-markdown", "react", "unbash", "zustand"]));
  expect(packages.filter((name) => /earendil|typebox|highlight/.test(name))).toEqual([]);
  expect(licences).toContain("Copyright (c) Meta Platforms");
});

test("a build replaces the previous build's files", () => {
  const dist = createTestDirectory();
  dist.write("manifest.json", "old");
  dist.write("main-OLD.mjs", "old");

  replaceFiles(dist.path, new Map(Object.entries({ "main-NEW.mjs": "new", "manifest.json": "new" })));

  expect(dist.listFiles()).toEqual(["main-NEW.mjs", "manifest.json"]);
  expect(dist.read("manifest.json")).toBe("new");
});
