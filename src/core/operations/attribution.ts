// Attributes each file change to the model or marks it unsure, and assigns it to a step.

import type { PlannedFile } from "../document/files.ts";
import { createPlannedPathMatcher } from "../document/scope.ts";
import { getBuildOperations, getChangedPaths } from "../state/log.ts";
import type { FileTransition, Operation } from "../state/operation.ts";
import {
  type Build,
  getLastBuiltPlan,
  hasBuild,
  isGated,
  isStepComplete,
  type PlanWithBuild,
  type State,
} from "../state/state.ts";
import type { TurnState, UserRequest } from "../state/turn.ts";
import { getBaseName } from "../text.ts";
import { createPathMatcher, type PathPattern } from "./path-patterns.ts";
import type { CallChange } from "./vcs-attribution.ts";

/** A detected change that is not attributed yet. */
export interface ObservedChange extends CallChange {
  /** The path in the form that the plan's file list uses. */
  readonly planPath: string;
  /** Set if the file's ctime precedes the tool's start (a dialog was open) or follows Pi's crash. */
  readonly timing?: "before-call" | "after-crash";
}

/** The tool call or background task that was running when the files changed. */
export interface RecordingActivity {
  /** `background`: no call was running, but an earlier call had delegated a task. */
  readonly kind: "write" | "call" | "background";
  readonly call: string;
  readonly writePaths: readonly PathPattern[];
  readonly request?: UserRequest;
  readonly committed?: boolean;
  readonly stashed?: Operation["stashed"];
  readonly folders?: Operation["folders"];
}

export interface AttributionContext {
  /** The base directory of the plan's paths. */
  readonly cwd: string;
  createId(): string;
}

/** Pairs of file name patterns: a lock file, and the manifest that it is generated from. */
const LOCK_FILES: readonly (readonly [lock: RegExp, manifest: RegExp])[] = [
  [/^(package-lock\.json|npm-shrinkwrap\.json|yarn\.lock|pnpm-lock\.yaml|bun\.lockb?)$/, /^package\.json$/],
  [/^deno\.lock$/, /^deno\.jsonc?$/],
  [/^(uv|poetry|pdm)\.lock$/, /^pyproject\.toml$/],
  [/^Pipfile\.lock$/, /^Pipfile$/],
  [/^Cargo\.lock$/, /^Cargo\.toml$/],
  [/^go\.(work\.)?sum$/, /^go\.(mod|work)$/],
  [/^Gemfile\.lock$/, /^Gemfile$|\.gemspec$/],
  [/^composer\.lock$/, /^composer\.json$/],
  [/^packages\.lock\.json$/, /\.[cf]sproj$/],
  [/^gradle\.lockfile$/, /^build\.gradle(\.kts)?$/],
  [/^(mix\.lock|pubspec\.lock|flake\.lock|Package\.resolved)$/, /^(mix\.exs|pubspec\.yaml|flake\.nix|Package\.swift)$/],
];

/** Returns the plan being recorded: from its approval until `/plan exit` or another plan's approval. */
export function getRecordedPlan(state: State): PlanWithBuild | undefined {
  const plan = getLastBuiltPlan(state);
  return hasBuild(plan) && !plan.build.ended && !isGated(state) ? plan : undefined;
}

/** Returns the user request to attribute a command's changes to. A check is always attributed to the build. */
export const getAttributedRequest = ({ check, request }: TurnState): UserRequest | undefined =>
  check ? undefined : request;

/** Returns whether a change outside the recording scope belongs to the build. Post-build requests are excluded. */
export const isUnrecordedChangeInBuild = (plan: PlanWithBuild | undefined, request: UserRequest | undefined): boolean =>
  !request || plan?.phase === "building";

/** Returns the files that the plan lists as changed, excluding those that it only mentions. */
export function getPlannedFiles({ files, steps }: Build): PlannedFile[] {
  return (files ?? steps.flatMap((step) => step.files ?? [])).filter(({ mentioned }) => !mentioned);
}

/** Groups `changes` into operations by attribution and step. Omits changes that are known to be external. */
export function attributeChanges(
  changes: readonly ObservedChange[],
  activity: RecordingActivity,
  plan: PlanWithBuild,
  { cwd, createId }: AttributionContext,
): Operation[] {
  const { call, writePaths, committed, stashed = [], folders } = activity;
  if (changes.length + stashed.length === 0 && !committed) return [];
  const findPlannedPaths = createPlannedPathMatcher(getPlannedFiles(plan.build), cwd);
  const isPlanned = ({ planPath }: ObservedChange): boolean => findPlannedPaths(planPath).length > 0;
  const buildPaths = getChangedPaths(getBuildOperations(plan.log));
  const request = activity.request && { id: activity.request.id ?? createId(), words: activity.request.words };
  const requestPaths = getChangedPaths(request ? plan.log.filter((other) => other.request?.id === request.id) : []);

  const isInWriteSet = createPathMatcher(writePaths);
  const isClaimed = (change: ObservedChange): boolean =>
    isPlanned(change) || buildPaths.has(change.path) || requestPaths.has(change.path) || isInWriteSet(change.path);
  const claimedPaths = [...buildPaths, ...requestPaths, ...changes.filter(isClaimed).map(({ path }) => path)];

  function getOperationKind(change: ObservedChange): "model" | "unsure" | undefined {
    if (activity.kind === "write") return "model";
    if (activity.kind === "background") return isPlanned(change) ? "unsure" : undefined;
    const claimed = isClaimed(change) || isLockFileOfManifest(change.path, claimedPaths);
    if (change.timing === "before-call") return undefined;
    // Either the command outlived Pi, or the user edited the file after the crash.
    if (change.timing === "after-crash") return claimed ? "unsure" : undefined;
    if (change.includesVcsLines) return "unsure";
    return claimed && (!isIgnoredFileChange(change) || isInWriteSet(change.path)) ? "model" : "unsure";
  }

  const assignStep = createStepAssigner(plan.build, cwd);
  const attributed = changes.flatMap((change) => {
    const kind = getOperationKind(change);
    const unnamed = (kind === "model" && activity.kind === "call" && !isInWriteSet(change.path)) || undefined;
    return kind ? { change, label: { kind, unnamed, ...assignStep(change) } } : [];
  });
  const operations = [...Map.groupBy(attributed, ({ label }) => JSON.stringify(label)).values()].map(
    (group): Operation => {
      const { kind = "model", ...label } = group[0]?.label ?? {};
      const isBuildFile = ({ change }: (typeof group)[number]): boolean =>
        isPlanned(change) || buildPaths.has(change.path);
      const joinsBuild = group.some((each) => isBuildFile(each) && (kind === "model" || each.change.includesVcsLines));
      return {
        id: createId(),
        kind,
        ...label,
        call,
        request: request && { ...request, joinsBuild: joinsBuild || undefined },
        folders,
        changes: group.map(({ change: { planPath, timing, includesVcsLines, ...transition } }) => transition),
      };
    },
  );
  const commit = {
    kind: "model",
    call,
    committed,
    request,
    changes: [],
    ...getCurrentStepAssignment(plan.build),
  } as const;
  if (stashed.length > 0) operations.unshift({ id: createId(), kind: "unsure", call, stashed, changes: [] });
  return committed ? [...operations, { id: createId(), ...commit }] : operations;
}

/** An ignored file in a planned directory, such as a compiler cache, does not count as planned. */
function isIgnoredFileChange({ before, after }: FileTransition): boolean {
  return [before, after].some((state) => "why" in state && state.why === "ignored");
}

/** In a workspace, the lock file at `path` may be in an ancestor directory of its manifest. */
function isLockFileOfManifest(path: string, claimed: readonly string[]): boolean {
  const [, manifest] = LOCK_FILES.find(([lock]) => lock.test(getBaseName(path))) ?? [];
  const directory = path.slice(0, -getBaseName(path).length);
  return (
    manifest !== undefined && claimed.some((file) => file.startsWith(directory) && manifest.test(getBaseName(file)))
  );
}

type StepAssignment = Pick<Operation, "step" | "fix">;

/** Assigns a change to the only open step whose `Files:` line matches it, otherwise to the current step. */
function createStepAssigner(build: Build, cwd: string): (change: ObservedChange) => StepAssignment {
  const openStepFiles = build.steps.map((step) => (isStepComplete(step) ? [] : (step.files ?? [])));
  const findPlannedPaths = createPlannedPathMatcher(openStepFiles.flat(), cwd);
  const current = getCurrentStepAssignment(build);
  return ({ planPath }) => {
    const paths = findPlannedPaths(planPath);
    const listsFile = (files: readonly PlannedFile[]): boolean => files.some(({ path }) => paths.includes(path));
    const first = openStepFiles.findIndex(listsFile);
    return first >= 0 && first === openStepFiles.findLastIndex(listsFile) ? { step: first + 1 } : current;
  };
}

/** Returns the first started step, else the first open one, else the first failed one. */
export function getCurrentStepAssignment({ steps }: Build): StepAssignment {
  for (const expectedStatus of ["started", "open", "failed"]) {
    const step = steps.findIndex(({ status }) => status === expectedStatus) + 1;
    if (step > 0) return { step };
  }
  return steps.length > 0 ? { fix: true } : {};
}
