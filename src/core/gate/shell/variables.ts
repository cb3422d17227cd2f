import { type AbstractString, ANY_STRING, widenAbstractString } from "./abstract-string.ts";

/** Without a limit, `b=$a$a; c=$b$b; …` would double the value's length at each assignment. */
const MAX_VALUE_LENGTH = 256;
/** The value stored for a function that is defined on every path. */
const DEFINED = "defined";

/**
 * Values assigned to a variable after a loop or a function has read it. Those reads were checked against too narrow a
 * value, so the command is classified again with `values` as input.
 */
export interface LateValues {
  readonly values: Map<string, AbstractString>;
  hasWidened: boolean;
}

/**
 * The abstract values of one shell's variables. An assignment widens a value instead of replacing it, so the result
 * does not depend on which branches run or on their order.
 */
export class VariableState {
  readonly #lateValues: LateValues;
  /** The value of an unassigned variable: `ANY_STRING` in a nested shell, whose environment the command may set. */
  readonly #inherited: AbstractString | undefined;
  readonly #values = new Map<string, AbstractString>();
  readonly #readInLoop = new Set<string>();
  #introduced: string[] = [];
  #loopDepth = 0;
  #hasFunctions = false;
  #mayAbort = false;

  constructor(lateValues: LateValues, inherited?: AbstractString) {
    this.#lateValues = lateValues;
    this.#inherited = inherited;
  }

  createNestedState(): VariableState {
    return new VariableState(this.#lateValues, ANY_STRING);
  }

  get(name: string): AbstractString | undefined {
    if (this.#loopDepth > 0) this.#readInLoop.add(name);
    const value = this.#values.get(name) ?? this.#inherited;
    const lateValue = this.#lateValues.values.get(name);
    return lateValue === undefined ? value : widenAbstractString(value ?? "", lateValue);
  }

  assign(name: string, value: AbstractString): void {
    const old = this.#values.get(name);
    if (old === undefined) this.#introduced.push(name);
    const fallback = old ?? (this.#mayAbort ? this.#defaultValue : value);
    this.#set(name, widenAbstractString(fallback, value));
  }

  /** A failed expansion aborts the rest of its line, so every later assignment is treated as conditional. */
  markFallibleExpansion(): void {
    this.#mayAbort = true;
  }

  /** Runs `walk` for code that is conditional or runs in a subshell, so its assignments may not take effect. */
  walkBranch<T>(walk: () => T): T {
    const outer = this.#introduced;
    this.#introduced = [];
    const result = walk();
    for (const name of this.#introduced)
      this.#values.set(name, widenAbstractString(this.#values.get(name) ?? "", this.#defaultValue));
    this.#introduced = outer;
    return result;
  }

  walkLoop(walk: () => void): void {
    this.#loopDepth++;
    this.walkBranch(walk);
    this.#loopDepth--;
    if (this.#loopDepth === 0 && !this.#hasFunctions) this.#readInLoop.clear();
  }

  /** Runs `walk` once for each of `values`, which replaces the value of the loop variable `name`. */
  walkForLoop(name: string, values: readonly AbstractString[], walk: () => void): void {
    let accumulated = this.#values.get(name) ?? this.#defaultValue;
    const wasReadInLoop = this.#readInLoop.has(name);
    this.walkLoop(() => {
      for (const value of values) {
        // A function called from the loop body could reassign `name`.
        this.#set(name, this.#hasFunctions ? widenAbstractString(accumulated, value) : value);
        walk();
        accumulated = widenAbstractString(accumulated, this.#values.get(name) ?? value);
        if (!wasReadInLoop && !this.#hasFunctions) this.#readInLoop.delete(name);
      }
    });
    this.#values.set(name, accumulated);
  }

  /** Walks the body as a loop, since it may run at any time. Stores `name()` as a variable to reuse branch tracking. */
  defineFunction(name: string, walk: () => void): void {
    this.#hasFunctions = true;
    this.walkLoop(walk);
    const key = `${name}()`;
    if (this.#values.get(key) !== DEFINED) this.#introduced.push(key);
    this.#values.set(key, DEFINED);
  }

  isFunction(name: string): boolean {
    return this.#hasFunctions && this.get(`${name}()`) === DEFINED;
  }

  forgetFunction(name: string): void {
    if (this.#values.has(`${name}()`)) this.assign(`${name}()`, ANY_STRING);
  }

  /** The value of a variable whose first assignment did not run. */
  get #defaultValue(): AbstractString {
    return this.#inherited ?? "";
  }

  #set(name: string, fullValue: AbstractString): void {
    const value = fullValue.length > MAX_VALUE_LENGTH ? ANY_STRING : fullValue;
    if (this.#readInLoop.has(name) && value !== this.#values.get(name)) {
      const known = this.#lateValues.values.get(name);
      const widened = widenAbstractString(known ?? value, value);
      this.#lateValues.hasWidened ||= widened !== known;
      this.#lateValues.values.set(name, widened);
    }
    this.#values.set(name, value);
  }
}
