import { reportUnknownSyntax, type ShellContext } from "./context.ts";
import { type Assignment, type Redirect, type Redirection, ShellParseError, type Word } from "./parse.ts";
import { expandArgument, expandParts, expandString } from "./words.ts";

/** An operand of `>&` or `<&` that duplicates, moves or closes a file descriptor. */
const DESCRIPTOR = /^(\d+)-?$|^-$/;
const NETWORK_DEVICE = /^\/dev\/(tcp|udp)\//;

/**
 * Checks the redirects of one command line. A descriptor may be used for input or output, but not both: otherwise
 * `1<file >/dev/stdout` would reopen a file for writing, and `<"$socket" >&0` would write to a server.
 */
export class RedirectChecker {
  readonly #directions = new Map<number, "in" | "out">([
    [0, "in"],
    [1, "out"],
    [2, "out"],
  ]);

  check(shell: ShellContext, redirect: Redirection): void {
    if (redirect.descriptor?.type === "FileDescriptorVariable")
      reportUnknownSyntax(shell, `{${redirect.descriptor.name}}`);
    if (redirect.type === "Redirect") {
      this.#checkFile(shell, redirect);
    } else if (redirect.type === "HereString") {
      if (redirect.target) expandString(shell, redirect.target);
    } else {
      const { delimiter, body, closing } = redirect;
      const part = `<<${delimiter?.text ?? ""}`;
      if (!closing || !delimiter) throw new ShellParseError(part, "opens a here-document that is never closed");
      if (delimiter.quoted) return;
      // dash does not join continuation lines before it searches for the here-document delimiter.
      shell.requireBash(part);
      expandParts(shell, body.parts ?? [{ ...body, type: "Literal", value: body.text }]);
    }
  }

  #checkFile(shell: ShellContext, { operator, descriptor, target: word }: Redirect): void {
    if (word === undefined) throw new ShellParseError(operator, "has no target");
    const target = expandArgument(shell, word);
    const part = `${operator} ${target.source}`;
    const direction = operator === "<" || operator === "<&" ? "in" : "out";
    const copied = operator.endsWith("&") ? DESCRIPTOR.exec(target.text) : null;

    if (descriptor?.type === "FileDescriptor") this.#recordDirection(shell, descriptor.value, direction, part);
    if (operator.startsWith("&")) shell.requireBash(part);
    if (operator === "<>") reportUnknownSyntax(shell, part);

    if (copied) {
      if (copied[1] !== undefined) this.#recordDirection(shell, Number(copied[1]), direction, part);
    } else if (NETWORK_DEVICE.test(target.text)) {
      shell.effects.addChange(part, "opens a network connection");
    } else if (operator === "<&") {
      reportUnknownSyntax(shell, part);
    } else if (direction === "out") {
      // Bash expands the file name of `>&` twice.
      if (operator === ">&" && target.text !== "/dev/null") reportUnknownSyntax(shell, part);
      shell.effects.addOutput(part, target);
    }
  }

  #recordDirection(shell: ShellContext, descriptor: number, direction: "in" | "out", part: string): void {
    if ((this.#directions.get(descriptor) ?? direction) === direction) this.#directions.set(descriptor, direction);
    else shell.effects.addUnknown(part, "uses one descriptor for both input and output");
  }
}

export function isInputRedirect(item: Redirection | Assignment | Word): boolean {
  if (item.type === "Word" || item.type === "Assignment") return false;
  return item.type !== "Redirect" || (item.operator.startsWith("<") && item.target?.text !== "/dev/null");
}

/** Returns whether `redirect` leaves the captured stdout free of stderr and other output. */
export function preservesStdout(redirect: Redirection): boolean {
  return redirect.type !== "Redirect" || redirect.operator === "<" || redirect.target?.text === "/dev/null";
}
