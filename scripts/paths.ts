import path from "node:path";

export const root = path.dirname(import.meta.dirname);

/** Git-ignored intermediate files. It is outside node_modules, which `npm ci` empties. */
export const cache = path.join(root, ".cache");

/** NODE_COMPILE_CACHE for the Pi processes that tests start. A directory in /tmp may belong to another user. */
export const compileCache = path.join(cache, "compiled");

const PINNED_PI_CLI = "node_modules/@earendil-works/pi-coding-agent/dist/bundle/cli.js";

/** The path of Pi's CLI script: PI_PLAN_CLI if set, otherwise the pinned package's. */
export const piCli = path.resolve(root, process.env.PI_PLAN_CLI || PINNED_PI_CLI);
