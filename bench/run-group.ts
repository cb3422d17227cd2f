// Prints one group's rows, and fails if a target is missed.
import { BUILTIN_GROUPS, createDataGroups } from "./groups.ts";

const [name = "", data = ""] = process.argv.slice(2);
const measure = { ...BUILTIN_GROUPS, ...createDataGroups(data) }[name];
if (!measure) throw new Error(`Unknown benchmark group "${name}".`);

for (const { metric: figure, target, result: ours, exampleResult: example, isMet: met } of await measure()) {
  console.log(`| ${figure} | ${target} | ${ours}${met ? "" : " (missed)"} | ${example} |`);
  if (!met) process.exitCode = 1;
}
