// For Node's --import. Prints the URL of every loaded module to stderr on exit.
import { writeSync } from "node:fs";
import { registerHooks } from "node:module";

const loaded = [];
registerHooks({
  load(url, context, nextLoad) {
    loaded.push(url);
    return nextLoad(url, context);
  },
});
process.on("exit", () => writeSync(process.stderr.fd, `\n${loaded.join("\n")}\n`));
