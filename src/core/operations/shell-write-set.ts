// Extracts the paths that a shell command may write from its arguments, skipping read-only subcommands.
import { evaluateCommand } from "../gate/shell/command-policy.ts";
import {
  type AndOr,
  type Command,
  type CompoundList,
  type PipelineNode,
  parseScript,
  type Redirection,
  ShellParseError,
} from "../gate/shell/syntax/parse.ts";
import type { PathPattern } from "./path-patterns.ts";

/** A long script contains many path-like strings, and each one costs a file system lookup. */
const MAX_PATH_PATTERNS = 500;
const PATH_IN_TEXT = /[\p{L}\p{N}_@~./-]*[./][\p{L}\p{N}_@./-]*[\p{L}\p{N}_]/gu;
const BRACES = /\{([^{}]*,[^{}]*)\}/;

function classifyCommand(command: string): "reads" | "changes" | "unknown" {
  const decision = evaluateCommand(command, { allowCommands: [] });
  if (decision.kind === "allow") return "reads";
  return decision.refusal.isChange ? "changes" : "unknown";
}

/** Returns undefined if `command` is read-only. */
export function getCommandWriteSet(command: string): { names: PathPattern[]; appliesStash: boolean } | undefined {
  if (classifyCommand(command) === "reads") return undefined;
  const collector = new WritePathCollector();
  try {
    collector.visitList(parseScript(command));
  } catch (error) {
    // An unparsable command has an empty write set, so only its changes to planned files are attributed.
    if (!(error instanceof ShellParseError)) throw error;
  }
  return { names: collector.names.slice(0, MAX_PATH_PATTERNS), appliesStash: /\bgit\b.*\bstash\b/.test(command) };
}

class WritePathCollector {
  readonly names: PathPattern[] = [];
  /** The directory after the preceding `cd` commands, or undefined if one had a variable argument. */
  #directory: string | undefined = ".";
  #mutatingCommandCount = 0;

  visitList(visitList: Pick<CompoundList, "commands"> | undefined): void {
    for (const { command } of visitList?.commands ?? []) this.#visitNode(command);
  }

  #visitNode(node: PipelineNode | AndOr): void {
    switch (node.type) {
      case "Command":
        this.#visitCommand(node);
        return;
      case "Pipeline":
      case "AndOr":
        for (const part of node.commands) this.#visitNode(part);
        return;
      case "Redirected":
        this.#visitNode(node.command);
        this.#visitRedirects(node.redirects);
        return;
      case "Subshell": {
        const outerDirectory = this.#directory;
        this.visitList(node.body);
        this.#directory = outerDirectory;
        return;
      }
      case "For": {
        const countBefore = this.#mutatingCommandCount;
        this.visitList(node.body);
        if (this.#mutatingCommandCount > countBefore) for (const { value } of node.wordlist ?? []) this.#addPath(value);
        return;
      }
      case "If":
        for (const { clause, then } of [node, ...node.elif])
          for (const visitList of [clause, then]) this.visitList(visitList);
        this.visitList(node.else);
        return;
      case "Case":
        for (const { body } of node.items) this.visitList(body);
        return;
      case "BraceGroup":
      case "While":
        this.visitList(node.body);
        return;
    }
  }

  #visitCommand({ name, args, redirects }: Command): void {
    const words = args.flatMap((word) => (word.type === "Word" ? word : []));
    const values = words.map(({ value }) => value);
    this.#visitRedirects(redirects);
    if (name?.value === "cd" || name?.value === "pushd") {
      this.#directory = this.#resolvePath(values.find((value) => !/^-./.test(value)) ?? "~");
      return;
    }
    const effect = name ? classifyCommand([name, ...words].map(({ text }) => text).join(" ")) : "reads";
    if (effect === "reads") return;
    this.#mutatingCommandCount++;
    for (const value of values) {
      const word = value.replace(/^--?[\w-]+=|^of=/, "");
      if (!word.startsWith("-")) this.#addPath(word, effect === "unknown" && !/[./*]/.test(word));
    }
    // Inline code for an interpreter contains its paths in string literals.
    const scripts = redirects.flatMap((redirect) => (redirect.type === "HereDoc" ? redirect.body.text : []));
    const code = effect === "unknown" ? [...values.filter((value) => /[\s(]/.test(value)), ...scripts] : scripts;
    for (const path of code.join("\n").match(PATH_IN_TEXT) ?? []) this.#addPath(path, true);
  }

  #visitRedirects(redirects: readonly Redirection[]): void {
    for (const redirect of redirects) {
      if (redirect.type !== "Redirect" || !redirect.operator.includes(">") || redirect.operator === ">&") continue;
      if (!redirect.target || redirect.target.value.startsWith("/dev/")) continue;
      this.#mutatingCommandCount++;
      this.#addPath(redirect.target.value, true);
    }
  }

  #addPath(word: string, fileOnly: boolean = false): void {
    if (this.names.length >= MAX_PATH_PATTERNS || word.includes("\n") || /^[./]*$/.test(word)) return;
    const [braces, alternatives] = BRACES.exec(word) ?? [];
    if (braces && alternatives) {
      for (const each of alternatives.split(",")) this.#addPath(word.split(braces).join(each), fileOnly);
      return;
    }
    const path = this.#resolvePath(word);
    if (path !== undefined) this.names.push({ path, ...(fileOnly && { fileOnly }) });
  }

  #resolvePath(word: string): string | undefined {
    const path = word.replace(/^\$\{?HOME\b\}?/, "~").replace(/^\$\{?PWD\b\}?/, ".");
    if (path === "-" || /[$`]/.test(path)) return undefined;
    return /^[~/]/.test(path) ? path : this.#directory && `${this.#directory}/${path}`;
  }
}
