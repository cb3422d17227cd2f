// Each temporary directory is registered under Pi's agent directory, so that a later start can remove those of a killed
// process without listing the system's temporary directory, which may be large or differ between starts.
import { chmodSync, mkdirSync, mkdtempSync, readdirSync, readlinkSync, rmSync, writeFileSync } from "node:fs";
import { readdir, readFile, rm, stat } from "node:fs/promises";
import { hostname } from "node:os";
import { basename, join, resolve } from "node:path";
import { isRetentionExpired } from "../core/state/limits.ts";
import { getCurrentProcess, isProcessAlive, type ProcessIdentity } from "./processes.ts";

interface Registration {
  readonly directory: string;
  readonly process: ProcessIdentity;
  readonly pidNamespace: string;
}

const PREFIX = "pi-plan-";
const RECURSIVE = { recursive: true, force: true };

const getRegistryDirectory = (agentDir: string): string => join(agentDir, "pi-plan", "temporary");

/** Creates a private directory in `parent`. A failure to register it only exempts it from pruning. */
export function createTemporaryDirectory(agentDir: string, parent: string, label: string = ""): string {
  const directory = mkdtempSync(resolve(parent, PREFIX + label));
  const registration: Registration = { directory, process: getCurrentProcess(), pidNamespace: getPidNamespace() };
  tryRun(() => {
    const registry = getRegistryDirectory(agentDir);
    mkdirSync(registry, { recursive: true, mode: 0o700 });
    writeFileSync(join(registry, basename(directory)), JSON.stringify(registration), { mode: 0o600 });
  });
  return directory;
}

/** Exempts `directory` from pruning. */
export function unregisterTemporaryDirectory(agentDir: string, directory: string): void {
  tryRun(() => rmSync(join(getRegistryDirectory(agentDir), basename(directory)), { force: true }));
}

/** Never throws. If the removal fails, `directory` stays registered and a later start retries. */
export function removeTemporaryDirectory(agentDir: string, directory: string): void {
  const tryRemove = (): boolean => tryRun(() => rmSync(directory, RECURSIVE));
  // Go's module cache and overlayfs's work directory contain directories without write permission.
  if (tryRemove() || (tryRun(() => makeTreeWritable(directory)) && tryRemove()))
    unregisterTemporaryDirectory(agentDir, directory);
}

/** Removes the registered directories whose process has ended. Never rejects. */
export async function pruneTemporaryDirectories(agentDir: string): Promise<void> {
  const registry = getRegistryDirectory(agentDir);
  const pruneEntry = async (name: string): Promise<void> => {
    const file = join(registry, name);
    const registration = await readRegistration(file);
    // A process in another container or on another host cannot be looked up, so its entries expire by age.
    const isOrphaned =
      registration?.pidNamespace === getPidNamespace()
        ? !isProcessAlive(registration.process)
        : isRetentionExpired((await stat(file)).mtimeMs, Date.now());
    if (!isOrphaned) return;
    if (!registration) return rm(file);
    // A project copy can be large, so the first attempt is asynchronous.
    await rm(registration.directory, RECURSIVE).catch(() => undefined);
    removeTemporaryDirectory(agentDir, registration.directory);
  };
  await Promise.allSettled((await readdir(registry).catch(() => [])).map(pruneEntry));
}

/** Returns undefined if `file` is incomplete, or names a directory that `createTemporaryDirectory` did not create. */
async function readRegistration(file: string): Promise<Registration | undefined> {
  try {
    const registration: Registration = JSON.parse(await readFile(file, "utf8"));
    const name = basename(registration.directory);
    return name === basename(file) && name.startsWith(PREFIX) ? registration : undefined;
  } catch {
    return undefined;
  }
}

/** Identifies the scope in which this process's id is valid. Outside Linux it is the platform's name. */
function getPidNamespace(): string {
  try {
    return `${hostname()} ${readlinkSync("/proc/self/ns/pid")}`;
  } catch {
    return process.platform;
  }
}

function makeTreeWritable(directory: string): void {
  chmodSync(directory, 0o700);
  for (const entry of readdirSync(directory, { withFileTypes: true })) {
    if (entry.isDirectory()) makeTreeWritable(join(directory, entry.name));
  }
}

function tryRun(action: () => void): boolean {
  try {
    action();
    return true;
  } catch {
    return false;
  }
}
