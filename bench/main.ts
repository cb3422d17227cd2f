// npm run bench: prints the table of docs/performance.md, and fails if a target is missed.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";
import path from "node:path";
import { BUILTIN_GROUPS, createDataGroups } from "./groups.ts";

const DATA_FILES = ["corpus/real-commands.jsonl", "plans/labels.jsonl"];

function exitWithUsage(problem: string): never {
  console.error(`${problem}
Usage: npm run bench -- [DATA_DIRECTORY] [GROUP...]
The groups are ${Object.keys(BUILTIN_GROUPS).join(", ")}.
A directory that contains ${DATA_FILES.join(" and ")} adds ${Object.keys(createDataGroups("")).join(" and ")}.`);
  process.exit(2);
}

/** Resolves against INIT_CWD, because npm runs scripts in the project root. */
const resolveArgumentPath = (argument: string): string => path.resolve(process.env.INIT_CWD ?? ".", argument);

/** An argument that is not a group name is the external data directory. */
function parseArguments(args: readonly string[]): { names: string[]; data: string } {
  const isGroup = (argument: string): boolean =>
    Object.hasOwn({ ...BUILTIN_GROUPS, ...createDataGroups("") }, argument);
  const [directory, extraArgument] = args.filter((argument) => !isGroup(argument));
  const invalidArgument =
    directory && DATA_FILES.every((file) => existsSync(path.join(resolveArgumentPath(directory), file)))
      ? extraArgument
      : directory;
  if (invalidArgument) exitWithUsage(`"${invalidArgument}" is neither a group nor a data directory.`);
  const groups = { ...BUILTIN_GROUPS, ...(directory && createDataGroups(resolveArgumentPath(directory))) };
  const names = args.some(isGroup) ? args.filter(isGroup) : Object.keys(groups);
  for (const name of names) if (!groups[name]) exitWithUsage(`The group ${name} needs a data directory.`);
  return { names, data: directory ? resolveArgumentPath(directory) : "" };
}

const { names, data } = parseArguments(process.argv.slice(2));
console.log(`Node ${process.versions.node}, ${availableParallelism()} cores of ${cpus()[0]?.model}\n`);
console.log("| Figure | Target | pi-plan | Pi's example |\n|---|---|---|---|");
// Runs each group in its own process, so that garbage collection does not affect the next group.
for (const name of names) {
  const program = ["--expose-gc", path.join(import.meta.dirname, "run-group.ts"), name, data];
  if (spawnSync(process.execPath, program, { stdio: "inherit" }).status !== 0) process.exitCode = 1;
}
