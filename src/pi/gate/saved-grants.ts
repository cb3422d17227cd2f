import { existsSync, mkdirSync, readFileSync, realpathSync } from "node:fs";
import { dirname } from "node:path";
import { applyEdits, modify, parse } from "jsonc-parser";
import { lock } from "proper-lockfile";
import { type Grant, getGrantSetting } from "../../core/permission.ts";
import { writeFileAtomic } from "../../fs/atomic-write.ts";
import { replaceFileContent } from "../../fs/file-identity.ts";

const BYTE_ORDER_MARK = "\ufeff";
/** Pi locks the unresolved path, even if it is a symlink, and holds the lock for only milliseconds. */
const LOCK_OPTIONS = { realpath: false, retries: { retries: 30, factor: 1, minTimeout: 100 } };

/** Adds `grants` to the `plan` section of the settings `file`. Throws without modifying it if it is invalid. */
export async function saveGrants(file: string, grants: readonly Grant[]): Promise<void> {
  mkdirSync(dirname(file), { recursive: true });
  const release = await lock(file, LOCK_OPTIONS);
  try {
    const { bom, json } = readSettings(file);
    await replaceFile(file, bom + grants.reduce(addGrant, json));
  } finally {
    await release();
  }
}

function addGrant(json: string, grant: Grant): string {
  const [key, entry] = getGrantSetting(grant);
  const list = JSON.parse(json)?.plan?.[key] ?? [];
  if (!Array.isArray(list)) throw new Error(`plan.${key} is not a list`);
  if (list.includes(entry)) return json;
  const indent = /^[ \t]+(?=")/m.exec(json)?.[0] ?? "  ";
  const formattingOptions = { insertSpaces: !indent.includes("\t"), tabSize: indent.length };
  return applyEdits(json, modify(json, ["plan", key], [...list, entry], { formattingOptions }));
}

/** Returns the setting keys of `grants` that the project settings `file` defines, which override the global values. */
export function findProjectOverrides(file: string, grants: readonly Grant[]): string[] {
  const plan = parse(readSettings(file).json)?.plan;
  return [...new Set(grants.map((grant) => getGrantSetting(grant)[0]))].filter((key) => plan?.[key] !== undefined);
}

function readSettings(file: string): { bom: string; json: string } {
  const text = existsSync(file) ? readFileSync(file, "utf8") : "";
  const bom = text.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : "";
  return { bom, json: text.trim() ? text.slice(bom.length) : "{}" };
}

/** Writes through a symlink, such as one into a dotfiles repository, instead of replacing it. */
function replaceFile(file: string, text: string): Promise<void> {
  return existsSync(file) ? replaceFileContent(realpathSync(file), Buffer.from(text)) : writeFileAtomic(file, text);
}
