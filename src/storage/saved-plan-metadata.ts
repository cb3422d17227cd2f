// A saved plan file contains only the plan text, so its metadata is stored separately in Pi's agent directory.
import { createHash } from "node:crypto";
import { mkdir, readFile, realpath } from "node:fs/promises";
import path from "node:path";
import { type Static, Type } from "typebox";
import { Check } from "typebox/value";
import { writeFileAtomic } from "../fs/atomic-write.ts";
import { normalizeLineEndings } from "./plan-file.ts";

const SavedComment = Type.Object({ line: Type.Integer(), passage: Type.String(), text: Type.String() });
const SavedPlanMetadata = Type.Object({
  comments: Type.Array(SavedComment),
  /** Maps each planned path to the result of `computeFileFingerprint`. */
  fingerprints: Type.Record(Type.String(), Type.String()),
});

export type SavedComment = Readonly<Static<typeof SavedComment>>;
export type SavedPlanMetadata = Static<typeof SavedPlanMetadata>;

/** Resolves to `undefined` if pi-plan did not save `file` with `text`. */
export async function readSavedPlanMetadata(
  file: string,
  text: string,
  agentDir: string,
): Promise<SavedPlanMetadata | undefined> {
  try {
    const metadata: unknown = JSON.parse(await readFile(await getMetadataPath(file, text, agentDir), "utf8"));
    return Check(SavedPlanMetadata, metadata) ? metadata : undefined;
  } catch {
    return undefined;
  }
}

export async function writeSavedPlanMetadata(
  file: string,
  text: string,
  agentDir: string,
  metadata: SavedPlanMetadata,
): Promise<void> {
  const metadataPath = await getMetadataPath(file, text, agentDir);
  await mkdir(path.dirname(metadataPath), { recursive: true, mode: 0o700 });
  await writeFileAtomic(metadataPath, JSON.stringify(metadata), 0o600);
}

async function getMetadataPath(file: string, text: string, agentDir: string): Promise<string> {
  // Hash the text as `readPlanFile` returns it, without BOM and with LF line endings, which git may also convert.
  const normalizedText = normalizeLineEndings(text.replace(/^\ufeff/, ""));
  const name = createHash("sha256")
    .update(`${await realpath(file)}\0${normalizedText}`)
    .digest("hex");
  return path.join(agentDir, "pi-plan", "saved", `${name}.json`);
}
