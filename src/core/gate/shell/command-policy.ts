import { exceedsByteLimit, truncateText } from "../../text.ts";
import {
  ALLOW,
  ALLOW_WITH_NETWORK,
  type AskDecision,
  askPermission,
  blockMutatingCall,
  blockNonMutatingCall,
  type PolicyDecision,
  type Violation,
} from "../decision.ts";
import { type ClassifyOptions, classifyCommand } from "./classify.ts";
import type { Classification, UnknownEffect } from "./effect-collector.ts";
import { findNonPortableSyntax } from "./portable-syntax.ts";
import { getExactCommandKey } from "./syntax/exact-command.ts";
import { ShellParseError } from "./syntax/parse.ts";

export interface ShellPolicy extends ClassifyOptions {
  /** Complete simple commands that the user allows despite their unknown effects. */
  readonly allowExactCommands?: readonly string[];
  /** The sandbox previously denied this command line access to the network or a socket. */
  readonly wasNetworkDenied?: boolean;
  /** The name of Pi's shell. Set only if the shell is not bash and no sandbox is available. */
  readonly nonBashShell?: string | undefined;
}

type UnknownResult = Extract<Classification, { verdict: "unknown" }>;

const MAX_BYTES = 64 * 1024;
const MAX_PART_LENGTH = 60;
const ALLOW_SANDBOXED = { ...ALLOW, hasUnknownEffects: true } as const;

const FETCH_HINT = "Fetch into $TMPDIR first (`curl -o $TMPDIR/page URL`), then read the file in a separate call.";
const READ_ONLY_HINT = "There is no sandbox, so use read-only commands such as cat, rg, jq and git log.";
const NETWORK_WARNING =
  "The command runs sandboxed, with access to the network and local sockets. It cannot write files, but a server that it connects to can.";
const NO_SANDBOX_WARNING = "The command runs unsandboxed, with all of your permissions.";

/** Decides whether `command` may run while planning. Never throws. */
export function evaluateCommand(command: string, policy: ShellPolicy): PolicyDecision {
  if (exceedsByteLimit(command, MAX_BYTES)) return blockUnparsed(command, "is longer than 64 KiB");
  try {
    const result = classifyCommand(command, policy);
    if (result.verdict === "changes") return blockMutatingCall(truncatePart(result.violation));
    const isChange = result.verdict === "unknown" && result.assumedScratchWrite;
    const nonPortable = policy.nonBashShell && !isChange && findNonPortableSyntax(command, policy.nonBashShell);
    if (nonPortable) return askUser(command, nonPortable, NO_SANDBOX_WARNING, [{ violation: nonPortable }]);
    if (result.verdict !== "unknown")
      return { kind: "allow", network: result.verdict === "reads-external", isReadOnly: true };
    return (policy.scratchDirectory === undefined ? evaluateUnsandboxed : evaluateSandboxed)(command, result, policy);
  } catch (error) {
    if (error instanceof ShellParseError) return blockUnparsed(error.part, error.message);
    return blockUnparsed(command, "could not be classified");
  }
}

function evaluateUnsandboxed(command: string, result: UnknownResult, policy: ShellPolicy): PolicyDecision {
  // Without a sandbox, a write to a target outside the scratch directory would not be denied.
  if (result.assumedScratchWrite) return blockMutatingCall(truncatePart(result.assumedScratchWrite));
  const unknowns = excludeGranted(result.unknownEffects, policy);
  if (result.scratchWrite) unknowns.push({ violation: result.scratchWrite });
  const violation = unknowns[0]?.violation;
  if (!violation) return ALLOW_WITH_NETWORK;
  return askUser(command, { ...violation, hint: violation.hint ?? READ_ONLY_HINT }, NO_SANDBOX_WARNING, unknowns);
}

function evaluateSandboxed(command: string, result: UnknownResult, policy: ShellPolicy): PolicyDecision {
  const { externalRead, mayRunInScratch, unknownEffects } = result;
  if (unknownEffects.length === 0) return externalRead === undefined ? ALLOW : ALLOW_WITH_NETWORK;
  // Exact-command grants do not apply in the scratch directory, where they could run code written by the model.
  const unknowns = mayRunInScratch
    ? unknownEffects.map(({ violation }) => ({ violation }))
    : excludeGranted(unknownEffects, policy);
  const violation = unknowns[0]?.violation;
  if (!violation) return ALLOW_WITH_NETWORK;
  if (externalRead !== undefined) {
    const reason = `${violation.reason}, so it is denied the network access that \`${externalRead}\` needs`;
    return askUser(command, { ...violation, reason, hint: violation.hint ?? FETCH_HINT }, NETWORK_WARNING, unknowns);
  }
  if (!policy.wasNetworkDenied) return ALLOW_SANDBOXED;
  const reason = `${violation.reason}, and the sandbox denied it network or socket access`;
  const decision = askUser(command, { ...violation, reason, hint: FETCH_HINT }, NETWORK_WARNING, unknowns);
  return { ...decision, nonInteractiveFallback: ALLOW_SANDBOXED };
}

function excludeGranted(unknowns: readonly UnknownEffect[], policy: ShellPolicy): UnknownEffect[] {
  const allowed = new Set(policy.allowExactCommands?.map(getExactCommandKey));
  return unknowns.filter(({ command }) => command === undefined || !allowed.has(command.key));
}

/** Offers persistent grants only if every entry of `unknowns` has an exact command. */
function askUser(call: string, violation: Violation, consequence: string, unknowns: UnknownEffect[]): AskDecision {
  const commands = unknowns.flatMap(({ command }) => command?.text ?? []);
  const grants = commands.length === unknowns.length ? [...new Set(commands)].map((command) => ({ command })) : [];
  return askPermission(truncatePart(violation), { tool: "bash", call, consequence, grants });
}

const blockUnparsed = (part: string, reason: string): PolicyDecision =>
  blockNonMutatingCall(truncatePart({ part, reason }));

function truncatePart(violation: Violation): Violation {
  return { ...violation, part: truncateText(violation.part.replace(/[\s\p{Cc}]+/gu, " ").trim(), MAX_PART_LENGTH) };
}
