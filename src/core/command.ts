import { PLAN_OPTION_DEFINITIONS, type PlanOptionDefinition, type PlanOptions } from "./plan-options.ts";
import { formatSingleLine } from "./text.ts";

/** In completion order, most frequently used first. */
const SUBCOMMANDS = {
  status: "Show the state of the plan",
  review: "Reopen the review of the latest plan",
  diff: "Show what the build changed",
  check: "Run the checks and their trials now",
  findings: "Review what the build did to the tests",
  commit: "Commit the build's changes, and none of yours",
  undo: "Undo the build, step N and later, or one path",
  redo: "Reapply the changes of the last undo",
  resume: "Continue a build, even from another session",
  exit: "Exit plan mode, or end a build, keeping its files",
  cancel: "Alias for exit",
  dashboard: "Browse plans and builds, starting with this session",
  list: "Browse earlier builds and saved plans",
  save: "Save the plan as a Markdown file",
  copy: "Copy the plan, or a pull request description",
  help: "List the /plan subcommands and flags",
} as const;

export type Subcommand = keyof typeof SUBCOMMANDS;

export type PlanCommand =
  | { readonly kind: "bare" | Exclude<Subcommand, "undo" | "commit"> }
  | { readonly kind: "commit"; readonly bySteps?: boolean }
  | { readonly kind: "undo"; readonly step?: number; readonly path?: string }
  /** If `task` is empty, the user's next message becomes the task. */
  | { readonly kind: "start"; readonly task: string; readonly posture: PlanOptions }
  | { readonly kind: "from"; readonly file: string; readonly posture: PlanOptions }
  | { readonly kind: "build"; readonly file: string; readonly posture: PlanOptions }
  | { readonly kind: "toggle"; readonly option: PlanOptionDefinition; readonly value?: boolean }
  | { readonly kind: "usage"; readonly message: string };

export interface CommandCompletion {
  readonly value: string;
  readonly label: string;
  readonly description: string;
}

const TOGGLES = PLAN_OPTION_DEFINITIONS.flatMap(({ toggle }) => toggle ?? []);
const TOGGLE_VALUES = new Map([
  ["on", true],
  ["off", false],
  ["status", undefined],
]);
/** Maps synonyms to subcommands. A synonym that was parsed as a task would enter plan mode and call the model. */
const SYNONYMS = new Map<string, Subcommand>([
  ["off", "exit"],
  ["stop", "exit"],
  ["quit", "exit"],
  ["approve", "review"],
  ["accept", "review"],
  ["reject", "review"],
  ["continue", "resume"],
  ["verify", "check"],
]);
const FLAG_PATTERN = /^(--|--?[a-z][^\s=]*)(?:\s+|=|$)/i;

const FROM_DESCRIPTION = "Review a plan from a file";

/** Related subcommands share a row so that the help fits above the progress widget at 80x24. */
const HELP_ROWS: readonly (readonly [form: string, description: string])[] = [
  ["[<task>]", "Research read-only, review a plan, then build"],
  ["status, review", "Show the plan status; reopen the review"],
  ["diff, check, findings", "Show the changes; run the checks; review tests"],
  ["undo [N|PATH], redo", "Undo the build, steps from N, or a path; redo"],
  ["resume", SUBCOMMANDS.resume],
  ["exit, cancel", SUBCOMMANDS.exit],
  ["list, dashboard, save", "Browse plans and builds; save the plan as a file"],
  ["commit [--steps], copy", "Commit the build; copy the plan or the PR text"],
  ["--from <file>", FROM_DESCRIPTION],
  ["--build <file>", "With pi -p: build an already reviewed plan"],
  ["--auto-submit <task>", "Approve automatically after a countdown"],
  ["--ultracode[-steps] <task>", "Research, or build, with dynamic workflows"],
  [`${TOGGLES.join("|")} on|off|status`, "Set a default"],
];

export const HELP_TEXT = HELP_ROWS.map(([form, description]) => `${`/plan ${form}`.padEnd(26)}  ${description}`).join(
  "\n",
);

const createUsageError = (problem: string): PlanCommand => ({
  kind: "usage",
  message: `${problem}\nUsage: /plan [flags] <task>. Run /plan help for all subcommands and flags.`,
});

/** Returns the command if `prompt` is `/plan` with an argument, otherwise `undefined`. */
export function parsePromptCommand(prompt: string): PlanCommand | undefined {
  return /^\/plan\s/.test(prompt) ? parseCommand(prompt.slice("/plan".length)) : undefined;
}

/** Parses `argument`, the text after `/plan`. */
export function parseCommand(argument: string): PlanCommand {
  const [first = "", second, third] = argument.trim().toLowerCase().split(/\s+/, 3);
  if (first === "") return { kind: "bare" };

  const option = PLAN_OPTION_DEFINITIONS.find(({ toggle, name }) => toggle && (toggle === first || name === first));
  if (option && third === undefined) {
    if (second === undefined || TOGGLE_VALUES.has(second))
      return { kind: "toggle", option, value: TOGGLE_VALUES.get(second ?? "") };
    return createUsageError(`/plan ${option.toggle} takes on, off or status, not "${formatSingleLine(second, 40)}".`);
  }

  if (second === undefined && ["--help", "-h"].includes(first)) return { kind: "help" };
  if (first === "commit" && second?.startsWith("-"))
    return second === "--steps" && third === undefined
      ? { kind: "commit", bySteps: true }
      : createUsageError("/plan commit takes only --steps. You can edit the message in its dialog.");
  const [, step] = /^undo\s+(?:step\s+)?([-+\d.,]*\d)$/i.exec(argument.trim()) ?? [];
  if (step)
    return /^[1-9]\d*$/.test(step)
      ? { kind: "undo", step: Number(step) }
      : createUsageError("Steps are numbered from 1.");
  const [, , quoted, word] = /^undo\s+(?:(["'])(.+)\1|(\S+))$/i.exec(argument.trim()) ?? [];
  if (quoted ?? word) return { kind: "undo", path: quoted ?? word };
  if (second === undefined && !first.startsWith("-")) {
    if (Object.hasOwn(SUBCOMMANDS, first)) return { kind: first as Subcommand };
    const suggestion =
      SYNONYMS.get(first) ?? [...Object.keys(SUBCOMMANDS), ...TOGGLES].find((name) => isLikelyTypo(first, name));
    if (suggestion)
      return createUsageError(`Did you mean /plan ${suggestion}? To plan a task of that name, use /plan -- ${first}`);
  }
  return parseFlags(argument.trimStart(), {});
}

function parseFlags(text: string, posture: PlanOptions): PlanCommand {
  const [matched, word] = FLAG_PATTERN.exec(text) ?? [];
  if (!matched || !word) return { kind: "start", task: text, posture };
  const flag = word.toLowerCase();
  const rest = text.slice(matched.length);
  if (flag === "--from" || flag === "--build") {
    const kind = flag === "--from" ? "from" : "build";
    return rest.trim() ? { kind, file: rest.trim(), posture } : createUsageError(`${flag} needs a file path.`);
  }
  if (matched.endsWith("=")) return createUsageError(`${formatSingleLine(word, 40)} is not a flag that takes a value.`);
  if (flag === "--") return { kind: "start", task: rest, posture };
  if (flag === "--non-interactive") {
    return createUsageError(
      "--non-interactive is not a flag: plan-only runs require print or JSON mode. " +
        "Set PI_PLAN_NONINTERACTIVE=1, or have the model call enter_plan_mode with nonInteractive.",
    );
  }
  const option = PLAN_OPTION_DEFINITIONS.find(({ flags }) => flags.includes(flag));
  if (!option)
    return createUsageError(`Unknown flag ${formatSingleLine(word, 40)}. If it is part of the task, put -- before it.`);
  return parseFlags(rest, { ...posture, [option.key]: true });
}

function isLikelyTypo(word: string, name: string): boolean {
  // Common tasks such as `lint` are one edit away from these names, so only transpositions count as typos.
  if (
    ["diff", "undo", "redo", "list", "save", "copy", "help", "commit"].includes(name) &&
    [...word].sort().join() !== [...name].sort().join()
  )
    return false;
  return (word.length >= 4 && name.startsWith(word)) || isWithinEditDistance(word, name, name.length >= 8 ? 2 : 1);
}

/** Returns whether at most `maxEdits` insertions, deletions, substitutions or transpositions turn `a` into `b`. */
function isWithinEditDistance(a: string, b: string, maxEdits: number): boolean {
  if (a === b) return true;
  if (a[0] === b[0]) return isWithinEditDistance(a.slice(1), b.slice(1), maxEdits);
  const matchesAfterSkipping = (fromA: number, fromB: number): boolean =>
    isWithinEditDistance(a.slice(fromA), b.slice(fromB), maxEdits - 1);
  return (
    maxEdits > 0 &&
    (matchesAfterSkipping(1, 0) ||
      matchesAfterSkipping(0, 1) ||
      matchesAfterSkipping(1, 1) ||
      (a[0] === b[1] && a[1] === b[0] && matchesAfterSkipping(2, 2)))
  );
}

/** Completes `argument`. Returns nothing for a complete word, so that Enter runs the command instead of completing. */
export function completeCommand(argument: string): CommandCompletion[] {
  const words = argument.toLowerCase().split(" ");
  const partial = words.pop() ?? "";
  const options = getCompletionOptions(words);
  if (options.some(([label]) => label === partial)) return [];
  return options
    .filter(([label]) => label.startsWith(partial))
    .map(([label, description]) => ({ value: [...words, label].join(" "), label, description }));
}

function getCompletionOptions(words: readonly string[]): (readonly [label: string, description: string])[] {
  const flags = [
    ...PLAN_OPTION_DEFINITIONS.flatMap((option) => option.flags.map((flag) => [flag, option.summary] as const)),
    ["--from", FROM_DESCRIPTION] as const,
  ];
  if (words.length === 0) {
    const toggles = PLAN_OPTION_DEFINITIONS.flatMap(({ toggle, summary }) =>
      toggle ? [[toggle, `${summary}: on, off, status`] as const] : [],
    );
    return [...Object.entries(SUBCOMMANDS), ...toggles, ...flags];
  }
  if (words.length === 1 && TOGGLES.includes(words[0] ?? "")) {
    return [
      ["on", "Enable for new plans in this session"],
      ["off", "Disable for new plans in this session"],
      ["status", "Show whether it is enabled"],
    ];
  }
  if (words.join() === "commit") return [["--steps", "Make one commit for each step"]];
  const hasOnlyFlags = words.every((word) => PLAN_OPTION_DEFINITIONS.some((option) => option.flags.includes(word)));
  return hasOnlyFlags ? flags.filter(([flag]) => !words.includes(flag)) : [];
}
