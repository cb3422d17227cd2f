import path from "node:path";
import { bundleExtension } from "./bundle/extension.ts";
import { root } from "./paths.ts";

await bundleExtension(path.join(root, "dist"));
