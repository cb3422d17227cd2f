import { type AbstractString, ANY_STRING, isLiteral, type ShellArgument, widenAll } from "../abstract-string.ts";
import type { EffectCollector } from "../effect-collector.ts";
import type { VariableScope } from "../environment.ts";
import { checkInvocation, isKnownProgram } from "../invocation.ts";
import type { CommandInspector, ShellDialect } from "../rules/rule.ts";
import type { VariableState } from "../variables.ts";
import { checkArithmetic } from "./arithmetic.ts";
import { applyAssignment, applyPrefixAssignment, expandDeclarationArgument } from "./assignments.ts";
import { checkCondition } from "./conditions.ts";
import { assignVariable, checkAssignment, getElementsKey, reportUnknownSyntax, type ShellContext } from "./context.ts";
import { toExactCommand } from "./exact-command.ts";
import type * as ast from "./parse.ts";
import { parseScript, requireValidScript, ShellParseError, TOO_DEEP_REASON } from "./parse.ts";
import { isInputRedirect, preservesStdout, RedirectChecker } from "./redirects.ts";
import { expandArgument, expandParts, expandString } from "./words.ts";

// These limits keep classification time linear in the length of the command.
const MAX_DEPTH = 16;
const BASE_SCRIPT_BUDGET = 8192;
const UNROLL_BUDGET = 2048;

/** Bash skips word splitting of `name=$value` only after these exact, unquoted command names. */
const DECLARATION = /^(export|local|declare|typeset)$/;
const FUNCTION_NAME = /^[a-z_]\w*$/;

interface WalkState {
  readonly effects: EffectCollector;
  readonly redirects: RedirectChecker;
  readonly trustedPrefixes: readonly (readonly string[])[];
  depth: number;
  /** The current node may receive stdin from a pipe or a redirect. */
  hasInput: boolean;
  /** The remaining number of characters that nested shell scripts may contain. */
  scriptBudget: number;
  /** The remaining number of characters that loop unrolling may revisit. */
  unrollBudget: number;
}

export function walkCommandLine(
  command: string,
  effects: EffectCollector,
  variables: VariableState,
  trustedPrefixes: WalkState["trustedPrefixes"],
): void {
  const budgets = { scriptBudget: 2 * command.length + BASE_SCRIPT_BUDGET, unrollBudget: UNROLL_BUDGET };
  const state = { effects, trustedPrefixes, redirects: new RedirectChecker(), depth: 0, hasInput: false, ...budgets };
  new Walker(state, variables, "bash").walkScript(command);
}

/** Walks the syntax tree of one shell. An unrecognized node type is reported as an unknown effect. */
class Walker implements ShellContext, CommandInspector {
  readonly effects: EffectCollector;
  readonly variables: VariableState;
  readonly #state: WalkState;
  readonly #dialect: ShellDialect;

  constructor(state: WalkState, variables: VariableState, dialect: ShellDialect) {
    this.effects = state.effects;
    this.variables = variables;
    this.#state = state;
    this.#dialect = dialect;
  }

  walkScript(source: string): void {
    if (!isLiteral(source) || source.includes("\0")) this.effects.addUnknown(source, "contains control characters");
    this.#walkList(parseScript(source));
  }

  checkSubstitution(walkScript: ast.ParsedScript | undefined, source: string): AbstractString {
    const walk = (): AbstractString =>
      this.variables.walkBranch(() => this.#walkList(requireValidScript(walkScript, source)));
    return this.withNesting(source, () => this.#withInput(source.startsWith(">("), walk));
  }

  withNesting<T>(part: string, walk: () => T): T {
    if (++this.#state.depth > MAX_DEPTH) throw new ShellParseError(part, TOO_DEEP_REASON);
    const result = walk();
    this.#state.depth--;
    return result;
  }

  requireBash(part: string): void {
    if (this.#dialect === "sh") this.effects.addUnknown(part, "may parse differently in sh", "Use bash -c.");
  }

  checkCommand(command: readonly ShellArgument[]): void {
    this.withNesting(command[0]?.source ?? "", () => checkInvocation(command, this, this.#state.trustedPrefixes));
  }

  checkScript(source: string, dialect: ShellDialect): void {
    this.#state.scriptBudget -= source.length;
    if (this.#state.scriptBudget < 0) throw new ShellParseError(source, TOO_DEEP_REASON);
    this.withNesting(source, () =>
      new Walker(this.#state, this.variables.createNestedState(), dialect).walkScript(source),
    );
  }

  checkVariable(name: string, value: AbstractString, scope: VariableScope): void {
    assignVariable(this, name, value, scope, ANY_STRING);
    // `unset name` removes the function when there is no such variable.
    this.variables.forgetFunction(name);
  }

  #withInput<T>(hasInput: boolean, walk: () => T): T {
    const outer = this.#state.hasInput;
    this.#state.hasInput ||= hasInput;
    const result = walk();
    this.#state.hasInput = outer;
    return result;
  }

  /** Returns the abstract stdout of a single-command list, and `ANY_STRING` for any other list. */
  #walkList({ commands }: ast.CompoundList | ast.ParsedScript): AbstractString {
    let output = ANY_STRING;
    for (const { command, background } of commands) {
      output = background ? this.variables.walkBranch(() => this.#walkNode(command)) : this.#walkNode(command);
    }
    return commands.length === 1 ? output : ANY_STRING;
  }

  #walkBranch(list: ast.CompoundList | undefined): void {
    if (list) this.variables.walkBranch(() => this.#walkList(list));
  }

  #walkNode(node: ast.PipelineNode | ast.AndOr): AbstractString {
    if (node.type === "Command") return this.#walkCommand(node);
    if (node.type === "Pipeline") return this.#walkPipeline(node);
    if (node.type === "AndOr") this.#walkAndOr(node);
    else this.#walkCompound(node);
    return ANY_STRING;
  }

  #walkPipeline({ commands, prefixes }: ast.Pipeline): AbstractString {
    let output = ANY_STRING;
    for (const [index, command] of commands.entries()) {
      output = this.#withInput(index > 0, () => this.variables.walkBranch(() => this.#walkNode(command)));
    }
    return prefixes.length === 0 ? output : ANY_STRING;
  }

  /** In an `&&` chain, the assignments of earlier commands are definite. After `||` they are not. */
  #walkAndOr({ commands, operators }: ast.AndOr): void {
    const chains: ast.PipelineNode[][] = [];
    for (const [index, command] of commands.entries()) {
      if (index === 0) this.#walkNode(command);
      else if (operators[index - 1] === "&&" && operators[index - 2] === "&&") chains.at(-1)?.push(command);
      else chains.push([command]);
    }
    for (const chain of chains) {
      this.variables.walkBranch(() => {
        for (const command of chain) this.#walkNode(command);
      });
    }
  }

  #walkCompound(node: Exclude<ast.PipelineNode, ast.Command | ast.Pipeline>): void {
    switch (node.type) {
      case "BraceGroup":
        this.#walkList(node.body);
        break;
      case "Subshell":
        this.#walkBranch(node.body);
        break;
      case "Redirected":
        for (const redirect of node.redirects) this.#state.redirects.check(this, redirect);
        this.#withInput(node.redirects.some(isInputRedirect), () =>
          this.variables.walkBranch(() => this.#walkCompound(node.command)),
        );
        break;
      case "If":
        for (const { clause, then } of [node, ...node.elif]) {
          this.#walkBranch(clause);
          this.#walkBranch(then);
        }
        this.#walkBranch(node.else);
        break;
      case "Case":
        expandString(this, node.word);
        for (const { pattern, body } of node.items) {
          for (const word of pattern) expandString(this, word);
          this.#walkBranch(body);
        }
        break;
      case "While":
        this.variables.walkLoop(() => {
          this.#walkList(node.clause);
          this.#walkList(node.body);
        });
        break;
      case "For":
        this.#walkFor(node);
        break;
      case "ArithmeticFor":
        this.#walkArithmetic(node.initialize);
        this.variables.walkLoop(() => {
          this.#walkArithmetic(node.test);
          this.#walkArithmetic(node.update);
          this.#walkList(node.body);
        });
        break;
      case "ArithmeticCommand":
        this.#walkArithmetic(node.expression);
        break;
      case "TestCommand":
        this.requireBash("[[ … ]]");
        checkCondition(this, node.expression);
        break;
      case "Function": {
        const { name, body } = node;
        this.requireBash(`${name.text}()`);
        if (!FUNCTION_NAME.test(name.text) || isKnownProgram(name.text)) {
          this.effects.addUnknown(`${name.text}()`, "defines a function that may shadow a program");
        }
        this.variables.defineFunction(name.text, () =>
          this.#withInput(true, () => (body.type === "CompoundList" ? this.#walkList(body) : this.#walkCompound(body))),
        );
        break;
      }
      default:
        reportUnknownSyntax(this, node.type.toLowerCase());
    }
  }

  /** Unrolls a short loop, so that `for tool in node go; do $tool --version; done` has literal program names. */
  #walkFor({ name: { text: name }, wordlist = [], body }: ast.For): void {
    const values = wordlist.map((word) => expandArgument(this, word).text);
    const cost = values.length * (body.end - body.pos + 1);
    const unrolls = values.length > 1 && cost <= this.#state.unrollBudget;
    if (unrolls) this.#state.unrollBudget -= cost;
    checkAssignment(this, name, widenAll(values), "shell");
    this.variables.assign(getElementsKey(name), ANY_STRING);
    this.variables.walkForLoop(name, unrolls ? values : [widenAll(values)], () => this.#walkList(body));
  }

  #walkArithmetic(expression: ast.ArithmeticExpression | undefined): void {
    this.requireBash("(( … ))");
    checkArithmetic(this, expression, (parts) => expandParts(this, parts));
  }

  /** A command with redirected stdin may read code from it, so no exact-command grant is offered for it. */
  #walkCommand(node: ast.Command): AbstractString {
    const isRedirected = node.prefix.some(isInputRedirect) || node.suffix.some(isInputRedirect);
    if (isRedirected && node.name?.value === "exec") this.effects.markInputOpen();
    return this.#withInput(isRedirected, () =>
      this.effects.withSourceCommand(this.#state.hasInput ? undefined : () => toExactCommand(node), () =>
        this.#walkWords(node),
      ),
    );
  }

  #walkWords({ name, prefix, suffix }: ast.Command): AbstractString {
    const args = name ? [expandArgument(this, name)] : [];
    let isStdoutIntact = true;
    for (const item of prefix.length === 0 ? suffix : [...suffix, ...prefix]) {
      if (item.type === "Word") {
        args.push(expandArgument(this, item));
      } else if (item.type !== "Assignment") {
        this.effects.withSourceCommand(undefined, () => this.#state.redirects.check(this, item));
        isStdoutIntact &&= preservesStdout(item);
      } else if (args[0] === undefined) {
        applyAssignment(this, item);
      } else if (name && item.pos > name.pos) {
        if (!DECLARATION.test(name.text)) reportUnknownSyntax(this, item.text);
        args.push(expandDeclarationArgument(this, item));
      } else {
        applyPrefixAssignment(this, item, args[0]);
      }
    }
    if (args[0] === undefined || this.variables.isFunction(args[0].text)) return ANY_STRING;
    const output = checkInvocation(args, this, this.#state.trustedPrefixes);
    return isStdoutIntact ? output : ANY_STRING;
  }
}
