// Usage: node scripts/run-jsx.ts SCRIPT [ARGUMENTS]. The script sees the arguments as if Node had run it.
import { importBundled } from "./bundle/import-bundled.ts";

process.argv.splice(1, 1);
const script = process.argv[1];
if (!script) throw new Error("Missing SCRIPT. Usage: node scripts/run-jsx.ts SCRIPT [ARGUMENTS]");
await importBundled(script);
