import type { AbstractString, ShellArgument } from "../abstract-string.ts";
import type { EffectCollector } from "../effect-collector.ts";
import type { VariableScope } from "../environment.ts";

/**
 * Space-separated options. `-n` takes no value, `-k=` takes an attached or separate value, and `-U?` takes only an
 * attached value. `#` matches a number, as in `-20`. A long option may have `=value`. Abbreviations never match.
 */
export type OptionList = string;

/** Skips option parsing. For programs with no option or operand that writes a file or runs code. */
export const ANY_ARGUMENTS: OptionList = "*";

/** The arguments with which a program or a subcommand is read-only. */
export interface ProgramRule {
  /** The read-only options. An unlisted option makes the verdict `unknown`. */
  readonly options?: OptionList;
  /** Options that are read-only only if their value matches the pattern. */
  readonly valuePatterns?: Readonly<Record<OptionList, RegExp>>;
  /** Options whose value is an output file. */
  readonly outputOptions?: OptionList;
  /** Options whose value is a working directory. */
  readonly directoryOptions?: OptionList;
  /** Maps options with side effects to a refusal reason. Affects only the message: unlisted options are refused too. */
  readonly changingOptions?: Readonly<Record<OptionList, string>>;
  /** Options that take the next argument as their value even if it starts with a dash. */
  readonly dashedValues?: OptionList;
  /** Option parsing stops at the first operand. */
  readonly optionsFirst?: true;
  /** `-ab` is one option, as in Go and Java, instead of `-a -b`. Only options marked `=` or `?` take a value. */
  readonly wholeOptions?: true;

  readonly maxOperands?: number;
  /** If set, a call with any operand is blocked with this reason. */
  readonly operandChanges?: string;
  readonly operandPattern?: RegExp;

  /** If set, the call modifies state and is blocked with this reason. */
  readonly changes?: string;
  /** If set, the call runs unclassified code, and its verdict is `unknown` with this reason. */
  readonly unknownEffect?: string;
  /** Options that exempt a call from `changes` and `unknownEffect`, such as `--dry-run`. */
  readonly unless?: OptionList;
  /** The call reads from the network, a socket or other processes. Inherited by subcommands. */
  readonly external?: true;

  /** Keyed by space-separated subcommand names. The key `""` matches a call without a subcommand. */
  readonly subcommands?: Readonly<Record<string, ProgramRule>>;
  /** This rule's options are also accepted after a subcommand. */
  readonly sharesOptions?: true;
  /** The number of subcommand levels at which a sole `--help` argument only prints help. */
  readonly helpDepth?: 1 | 2;

  /** A custom check for conditions that the declarative fields cannot express. */
  readonly check?: (call: ParsedCall, inspector: CommandInspector) => void;
  /** Returns the call's abstract stdout, if known. Used as the value of `$(…)`. */
  readonly getOutput?: (call: ParsedCall) => AbstractString | undefined;
}

export interface ProgramSpec extends ProgramRule {
  readonly names: string;
  /** Arguments that only print a version or help when passed alone. Defaults to `--version --help`. */
  readonly infoOptions?: string;
  /** Returns whether a call with `args` loads no configuration from its working directory. */
  readonly skipsLocalConfig?: (args: readonly ShellArgument[]) => boolean;
  /** Example commands that must be classified as read-only. The unit tests run `accepts` and `refuses`. */
  readonly accepts?: readonly string[];
  readonly refuses: readonly string[];
}

export interface ParsedOption {
  readonly name: string;
  readonly value: ShellArgument | undefined;
}

export interface ParsedCall {
  /** The program and its subcommands, such as `git stash list`. */
  readonly name: string;
  readonly args: readonly ShellArgument[];
  readonly options: readonly ParsedOption[];
  readonly operands: readonly ShellArgument[];
}

export type ShellDialect = "bash" | "sh";

/** The interface through which a rule reports the effects of a call. */
export interface CommandInspector {
  readonly effects: EffectCollector;
  checkCommand(command: readonly ShellArgument[]): void;
  checkScript(source: string, dialect: ShellDialect): void;
  checkVariable(name: string, value: AbstractString, scope: VariableScope): void;
}

/** For `uv run` and similar wrappers. The effect is unknown, but a wrapped command with side effects is blocked. */
export const RUNNER_RULE: ProgramRule = {
  unknownEffect: "runs a command in an untrusted environment",
  check: ({ args }, inspector) => inspector.checkCommand(args),
};
