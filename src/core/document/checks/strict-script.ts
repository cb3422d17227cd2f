// Rewrites a check to exit non-zero if any of its commands fails. `set -e` ignores failures in `a && b; c` and `! a;
// b`, differs in macOS's bash 3.2, and breaks sourced scripts. The rewriter only inserts text, so permission extensions
// still receive every approved command, and a single simple command is unchanged.
import {
  type AndOr,
  type Command,
  type Pipeline,
  ShellParseError,
  type Statement,
  type WordPart,
} from "../../gate/shell/syntax/parse.ts";
import {
  type CommandNode,
  canFail,
  endsWithJump,
  flattenNodes,
  getBodyLists,
  getCommandArguments,
  getCommandName,
  getConditionLists,
  readsExitStatus,
  tryParseScript,
} from "./syntax.ts";

/** Programs that may close stdin early, which would terminate the preceding pipeline command with SIGPIPE. */
const EARLY_EXIT_READERS = /^(?:head|[ef]?grep|rg|sed|[gm]?awk|read|cmp)$/;
const INFINITE_INPUT = /^\/dev\/(?:zero|u?random)$/;
const KILL_JOBS_TRAP = "trap 'kill $(jobs -p) 2>/dev/null' EXIT";

/** Returns the script to execute for `check`. A check with a syntax error is returned unchanged. */
export function createStrictScript(check: string): string {
  const script = tryParseScript(check);
  if (script instanceof ShellParseError) return check;
  const rewriter = new StrictScriptRewriter(check);
  rewriter.visitStatements(script.commands, "exit", true);
  return rewriter.getScript();
}

/** The builtin that propagates a failure. A function uses `return`, because its caller may test the status. */
type ExitKeyword = "exit" | "return";

class StrictScriptRewriter {
  readonly #source: string;
  readonly #preamble = new Set<string>();
  readonly #insertions: { readonly offset: number; readonly text: string }[] = [];
  /** Pipelines whose exit status is a condition, not an error. They run without `pipefail`. */
  readonly #conditionPipelines: Pipeline[] = [];

  constructor(source: string) {
    this.#source = source;
  }

  /** `propagatesLastStatus` is false in a loop body, where the next iteration overwrites the last exit status. */
  visitStatements(statements: readonly Statement[], exitKeyword: ExitKeyword, propagatesLastStatus: boolean): void {
    const last = statements.at(-1);
    for (const [index, statement] of statements.entries()) {
      const { command, background } = statement;
      // On failure, the script exits before its cleanup command, so an EXIT trap terminates the background job.
      if (background) this.#preamble.add(KILL_JOBS_TRAP);
      else this.#visitNode(command, exitKeyword);
      const isStatusChecked = readsExitStatus(statements[index + 1], this.#source) && last && canFail(last.command);
      const isStatusIgnored = !(propagatesLastStatus && statement === last) && !isStatusChecked && !background;
      if (isStatusIgnored && !isGuard(command) && !endsWithJump(command) && command.type !== "Function")
        this.#insert(command.end, ` || ${exitKeyword}`);
    }
  }

  getScript(): string {
    const usesPipefail = this.#preamble.has("set -o pipefail");
    const pipefailExemptions = (usesPipefail ? this.#conditionPipelines : []).flatMap(({ commands, end }) => [
      { offset: commands[0]?.pos ?? end, text: "(set +o pipefail; " },
      { offset: end, text: ")" },
    ]);
    const insertions = [...pipefailExemptions, ...this.#insertions].toSorted((a, b) => a.offset - b.offset);
    const fragments = insertions.map(
      ({ offset, text }, index) => this.#source.slice(insertions[index - 1]?.offset, offset) + text,
    );
    return [...this.#preamble, fragments.join("") + this.#source.slice(insertions.at(-1)?.offset)].join("\n");
  }

  #visitNode(node: CommandNode, exitKeyword: ExitKeyword): void {
    if (node.type === "AndOr") this.#visitAndOr(node, exitKeyword);
    else if (node.type === "Pipeline") this.#visitPipeline(node, exitKeyword);
    else if (node.type === "Command") this.#visitAssignments(node);
    for (const { commands } of getConditionLists(node))
      for (const { command } of commands) this.#markAsCondition(command);
    for (const { commands } of getBodyLists(node))
      this.visitStatements(commands, node.type === "Function" ? "return" : exitKeyword, !isLoop(node));
  }

  #visitAndOr(chain: AndOr, exitKeyword: ExitKeyword): void {
    const guardEndIndex = chain.commands.findIndex(
      (part, index) => chain.operators[index - 1] === "&&" && endsWithJump(part),
    );
    for (const [index, part] of chain.commands.entries()) {
      // Do not rewrite a failure handler such as `|| { echo failed; exit 1; }`, which must run to completion.
      if (chain.operators[index - 1] === "||" && endsWithJump(part)) continue;
      if (index <= guardEndIndex) this.#markAsCondition(part);
      else this.#visitNode(part, exitKeyword);
    }
  }

  #visitPipeline(pipeline: Pipeline, exitKeyword: ExitKeyword): void {
    const { commands, prefixes } = pipeline;
    if (prefixes.some(({ type }) => type === "Negation") || commands.some(hasInfiniteOutput)) {
      this.#markAsCondition(pipeline);
      return;
    }
    if (commands.length > 1) this.#preamble.add("set -o pipefail");
    for (const [index, command] of commands.entries()) {
      this.#visitNode(command, exitKeyword);
      if (index === 0 || !EARLY_EXIT_READERS.test(getCommandName(command) ?? "")) continue;
      this.#insert(command.pos, "{ ");
      this.#insert(command.end, " && cat >/dev/null; }");
    }
  }

  /** Visits command substitutions, since `out=$(npm test | tail)` has the exit status of the substitution. */
  #visitAssignments({ name, prefix }: Command): void {
    const parts = prefix
      .flatMap((item) => (!name && item.type === "Assignment" && item.value.type === "Word" && item.value.parts) || [])
      .flatMap((part): readonly WordPart[] => (part.type === "DoubleQuoted" ? part.parts : [part]));
    for (const part of parts)
      if (part.type === "CommandExpansion" && part.text.startsWith("$("))
        this.visitStatements(part.script?.commands ?? [], "exit", true);
  }

  #markAsCondition(node: CommandNode): void {
    this.#conditionPipelines.push(
      ...flattenNodes(node)
        .filter((child) => child.type === "Pipeline")
        .filter(({ commands }) => commands.length > 1),
    );
  }

  #insert(offset: number, text: string): void {
    this.#insertions.push({ offset, text });
  }
}

function isLoop(node: CommandNode): boolean {
  if (node.type === "Redirected") return isLoop(node.command);
  return node.type === "For" || node.type === "ArithmeticFor" || node.type === "While";
}

/** Returns whether `node` has the form `test -d "$file" && continue`, where a failing test is not an error. */
function isGuard(node: CommandNode): boolean {
  return node.type === "AndOr" && endsWithJump(node.commands.at(-1));
}

/** Returns whether `node` writes output indefinitely, in which case SIGPIPE is its expected termination. */
function hasInfiniteOutput(node: CommandNode): boolean {
  if (node.type !== "Command") return false;
  const inputs = node.redirects.flatMap((redirect) => (redirect.type === "Redirect" && redirect.target?.value) || []);
  const operands = [...getCommandArguments(node), ...inputs];
  return getCommandName(node) === "yes" || operands.some((operand) => INFINITE_INPUT.test(operand));
}
