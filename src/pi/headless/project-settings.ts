import { readFileSync } from "node:fs";
import path from "node:path";
import { CONFIG_DIR_NAME, type ExtensionContext } from "@earendil-works/pi-coding-agent";

const SETTINGS_PATH = `${CONFIG_DIR_NAME}/settings.json`;

/** Returns the reason (a clause) that Pi skipped the project's `plan` settings, or `undefined` if it did not. */
export function getSkippedSettingsReason(ctx: ExtensionContext): string | undefined {
  let text = "";
  try {
    // TextDecoder strips a byte-order mark, as Pi does.
    text = new TextDecoder().decode(readFileSync(path.join(ctx.cwd, SETTINGS_PATH)));
    if (Object.keys(JSON.parse(text).plan ?? {}).length === 0 || ctx.isProjectTrusted()) return undefined;
    return `Pi skipped the "plan" settings in ${SETTINGS_PATH} because the project is not trusted. Run Pi with --approve to load them`;
  } catch {
    if (!text.includes('"plan"')) return undefined;
    return `Pi skipped the "plan" settings in ${SETTINGS_PATH} because the file is not valid JSON. Fix it, and run Pi with --approve`;
  }
}
