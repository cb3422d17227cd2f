import { joinNonEmpty } from "../../text.ts";
import type { Violation } from "../decision.ts";
import { isLiteral, PIPE_PATH, SCRATCH, type ShellArgument, SYSTEM_PATH } from "./abstract-string.ts";
import type { ExactCommand } from "./syntax/exact-command.ts";

export interface UnknownEffect {
  readonly violation: Violation;
  /** The exact command whose grant would permit this effect, if any. */
  readonly command?: ExactCommand | undefined;
}

export type Classification =
  | { readonly verdict: "reads" | "reads-external" }
  | { readonly verdict: "changes"; readonly violation: Violation }
  | {
      readonly verdict: "unknown";
      /** Empty if every program is classified and the only side effect is `scratchWrite`. */
      readonly unknownEffects: readonly UnknownEffect[];
      readonly scratchWrite: Violation | undefined;
      /** The first write whose target is assumed, but not proven, to be in the scratch directory. */
      readonly assumedScratchWrite: Violation | undefined;
      readonly mayRunInScratch: boolean;
      /** The first command fragment that reads from the network, a socket or another process. */
      readonly externalRead: string | undefined;
    };

/** Evaluated lazily, only for a command with an unknown effect. */
type SourceCommandGetter = () => ExactCommand | undefined;

const SYSTEM_TEMP = /^(\/private)?(\/var)?\/tmp(\/|$)/;
const USE_SCRATCH_HINT = "Use $TMPDIR instead of /tmp: it is the only writable directory.";
const NO_SCRATCH_HINT = "Without a sandbox, /tmp and $TMPDIR are not writable. Use pipes instead of temporary files.";
const STREAM_DEVICES = new Set(["/dev/null", "/dev/stdout", "/dev/stderr", "/dev/fd/1", "/dev/fd/2"]);

/** Collects the effects of one command line. The strictest kind sets the verdict; its first occurrence is reported. */
export class EffectCollector {
  readonly #scratchDirectory: string | undefined;
  #change: Violation | undefined;
  readonly #unknownEffects = new Map<SourceCommandGetter | undefined, Violation>();
  #getSourceCommand: SourceCommandGetter | undefined;
  #hasOpenInput = false;
  #assumedScratchWrite: Violation | undefined;
  #scratchWrite: Violation | undefined;
  #externalRead: string | undefined;
  #configLoader: string | undefined;
  #arrayDeclaration: string | undefined;
  #hasArrays = false;
  #mentionsScratch = false;
  #inScratch = false;
  #inSystemTemp = false;
  #inUnknownDirectory = false;
  /** The last two segments of the scratch path, excluding segments that occur in a directory change target. */
  #unseenSegments: readonly string[] | undefined;

  constructor(scratchDirectory: string | undefined) {
    this.#scratchDirectory = scratchDirectory;
    this.#unseenSegments = scratchDirectory?.toLowerCase().split("/").slice(-2);
  }

  /** Runs `walk` and attributes its unknown effects to `getSourceCommand()`. No grant is offered without a command. */
  withSourceCommand<T>(getSourceCommand: SourceCommandGetter | undefined, walk: () => T): T {
    const outer = this.#getSourceCommand;
    this.#getSourceCommand = getSourceCommand;
    const result = walk();
    this.#getSourceCommand = outer;
    return result;
  }

  /** Records an input redirect of the shell itself (`exec < file`), which every command in the line can read. */
  markInputOpen(): void {
    this.#hasOpenInput = true;
  }

  addChange(part: string, reason: string, hint?: string): void {
    this.#change ??= { part, reason, hint };
  }

  addUnknown(part: string, reason: string, hint?: string): void {
    this.#unknownEffects.getOrInsert(this.#getSourceCommand, { part, reason, hint });
  }

  addExternalRead(part: string): void {
    this.#externalRead ??= part;
  }

  /** Records a local file change, or an unknown effect if `args` has `--dry-run` or may name a scratch path. */
  addLocalChange(part: string, reason: string, args: readonly ShellArgument[]): void {
    if (args.some(({ text }) => text === "--dry-run")) {
      this.addUnknown(part, reason);
    } else if (this.#inScratch || args.some((arg) => this.#mayBeScratchPath(arg))) {
      this.#assumedScratchWrite ??= { part, reason };
      this.addUnknown(part, reason);
    } else {
      this.addChange(part, reason, this.#getTempHint(args));
    }
  }

  /** Records a write to `target` by a program that has no other side effect. */
  addWrite(part: string, reason: string, target: ShellArgument, hint?: string): void {
    if (this.#mayBeScratchPath(target) || (this.#inScratch && !target.text.startsWith("/"))) {
      this.#scratchWrite ??= { part, reason };
      if (!isDefiniteScratchPath(target)) this.#assumedScratchWrite ??= { part, reason, hint };
    } else {
      this.addChange(part, reason, joinNonEmpty(" ", [hint, this.#getTempHint([target])]) || undefined);
    }
  }

  /** Records output sent to `target`, unless `target` is a standard stream, /dev/null or a process substitution. */
  addOutput(part: string, target: ShellArgument): void {
    const isProcess = target.text === PIPE_PATH && target.source.startsWith(">(");
    if (!isProcess && !STREAM_DEVICES.has(target.text)) this.addWrite(part, "writes to a file", target);
  }

  enterDirectory(directory: ShellArgument): void {
    this.#inScratch ||= this.#mayBeScratchPath(directory);
    this.#inSystemTemp ||= SYSTEM_TEMP.test(directory.text);
    this.#inUnknownDirectory ||= !isLiteral(directory.text.replace(SYSTEM_PATH, ""));
    this.#unseenSegments = this.#unseenSegments?.filter((name) => !directory.text.toLowerCase().includes(name));
  }

  /** Records a program that loads executable configuration from its working directory, such as `.git/config`. */
  addConfigLoader(part: string): void {
    this.#configLoader ??= part;
  }

  /** After this call, a path with an unknown prefix is assumed to be in the scratch directory. */
  markScratchReferenced(): void {
    this.#mentionsScratch = true;
  }

  markArrayCreated(): void {
    this.#hasArrays = true;
  }

  /** `declare name='( … )'` expands the text in the parentheses when `name` is already an array. */
  addArrayDeclaration(name: string): void {
    this.#arrayDeclaration ??= `${name}=`;
  }

  getClassification(): Classification {
    if (this.#change) return { verdict: "changes", violation: this.#change };
    const unknownEffects: UnknownEffect[] = [...this.#unknownEffects].map(([getSourceCommand, violation]) => ({
      violation,
      command: this.#hasOpenInput ? undefined : getSourceCommand?.(),
    }));
    const lineViolation = this.#findArrayViolation() ?? this.#findConfigViolation();
    if (lineViolation) unknownEffects.push({ violation: lineViolation });
    if (unknownEffects.length === 0 && !this.#scratchWrite) {
      return { verdict: this.#externalRead === undefined ? "reads" : "reads-external" };
    }
    return {
      verdict: "unknown",
      unknownEffects,
      scratchWrite: this.#scratchWrite,
      assumedScratchWrite: this.#assumedScratchWrite,
      mayRunInScratch: this.#mayRunInScratch,
      externalRead: this.#externalRead,
    };
  }

  get #mayRunInScratch(): boolean {
    return this.#inScratch || this.#inUnknownDirectory || this.#unseenSegments?.length === 0;
  }

  #getTempHint(args: readonly ShellArgument[]): string | undefined {
    if (!this.#inSystemTemp && !args.some(({ text }) => SYSTEM_TEMP.test(text))) return undefined;
    return this.#scratchDirectory === undefined ? NO_SCRATCH_HINT : USE_SCRATCH_HINT;
  }

  #findArrayViolation(): Violation | undefined {
    const part = this.#hasArrays ? this.#arrayDeclaration : undefined;
    return part === undefined ? undefined : { part, reason: "may evaluate its value as an array expression" };
  }

  /** Denies network access if executable configuration may be loaded from the model-writable scratch directory. */
  #findConfigViolation(): Violation | undefined {
    const part = this.#configLoader;
    if (!this.#mayRunInScratch || this.#externalRead === undefined || part === undefined) return undefined;
    return {
      part,
      reason: "loads configuration from a directory that may be inside $TMPDIR",
      hint: "Run the command that needs the network in a separate call, from the project directory.",
    };
  }

  /** A heuristic suffices: an assumed scratch write runs only in the sandbox, which denies writes to other paths. */
  #mayBeScratchPath({ text }: ShellArgument): boolean {
    const startsUnknown = !isLiteral(text.slice(0, 1)) && !text.startsWith(SYSTEM_PATH);
    if (text.includes(SCRATCH) || (this.#mentionsScratch && startsUnknown)) return true;
    return this.#scratchDirectory !== undefined && text.includes(this.#scratchDirectory);
  }
}

function isDefiniteScratchPath({ text }: ShellArgument): boolean {
  return text.startsWith(SCRATCH) && isLiteral(text.slice(1)) && !text.includes("..");
}
