import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

export const SSH_DROP_IN_DIRECTORY = "/etc/ssh/ssh_config.d";
export const SSH_COPY_DIRECTORY = "ssh_config.d";

/**
 * Returns the ssh drop-in files, to be mounted as copies owned by the user. In an unprivileged user namespace, root's
 * files appear to be owned by `nobody`, and ssh refuses to include them.
 */
export function readSshDropIns(): Record<string, Buffer> {
  if (process.getuid?.() === 0) return {};
  const copies = readOrEmpty(() => readdirSync(SSH_DROP_IN_DIRECTORY)).flatMap((name) =>
    readOrEmpty(() => [[join(SSH_COPY_DIRECTORY, name), readFileSync(join(SSH_DROP_IN_DIRECTORY, name))] as const]),
  );
  return Object.fromEntries(copies);
}

/** Ignores read errors: the user's ssh cannot read those files either. */
function readOrEmpty<T>(read: () => T[]): T[] {
  try {
    return read();
  } catch {
    return [];
  }
}
