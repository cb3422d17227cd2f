import { visibleWidth } from "@earendil-works/pi-tui";
import { Box, Text } from "ink";
import Spinner from "ink-spinner";
import { type ReactElement, useEffect, useState } from "react";
import { useStore } from "zustand";
import { useShallow } from "zustand/react/shallow";
import { summarizeMarkdown } from "../core/document/document.ts";
import {
  createLabel,
  formatRunningCheck,
  formatRunningTrials,
  formatTrialCount,
  getProgressLabels,
  joinLabels,
  type Label,
  STEP_MARKS,
} from "../core/report/labels.ts";
import { type Build, getApprovedVersion, getFailingChecks, type State, type TrackedStep } from "../core/state/state.ts";
import type { ReadonlyStore } from "../core/state/store.ts";
import { isVerifying, type TrialProgress, type TurnState } from "../core/state/turn.ts";
import { formatSingleLine, joinNonEmpty } from "../core/text.ts";
import { formatCheckOutcome } from "../core/verification/verdict.ts";
import { truncateEnd } from "../terminal-text.ts";
import type { RenderContext } from "./base/view.ts";
import { InlineFrame } from "./components/Frame.tsx";
import { Labels } from "./components/Labels.tsx";
import { Styled } from "./components/Styled.tsx";

export interface ProgressProps {
  readonly plans: ReadonlyStore<State>;
  readonly turn: ReadonlyStore<TurnState>;
  readonly renderContext: ReadonlyStore<RenderContext>;
}

const SHORT_TERMINAL_ROWS = 24;
const MAX_DETAIL_ROWS = 3;
const MIN_TITLE_WIDTH = 8;

/** Placeholder in the widget's first row that `mountProgress` replaces with the current `ProgressSpinner` frame. */
export const SPINNER_CELL = "⠋";

const isActive = (turn: TurnState): boolean => turn.isRunning || isVerifying(turn);

/** Mounts the spinner, and therefore its interval timer, only while the agent or a check is running. */
export function ProgressSpinner({ turn }: Pick<ProgressProps, "turn">): ReactElement | null {
  return useStore(turn, isActive) ? <Spinner /> : null;
}

export function ProgressWidget({ plans, turn, renderContext }: ProgressProps): ReactElement | null {
  // Both stores change on every tool call. Shallow selectors avoid re-rendering for unrelated fields.
  const [phase, build, document] = useStore(
    plans,
    useShallow(({ plan }) => [plan?.phase, plan?.build, getApprovedVersion(plan)?.document] as const),
  );
  const [active, check, trials] = useStore(
    turn,
    useShallow(
      (state) => [isActive(state), state.check, state.trials?.isBackground ? undefined : state.trials] as const,
    ),
  );
  const { size, theme } = useStore(renderContext);
  if (!build?.steps.length || !document || (phase !== "building" && !check && !trials)) return null;

  const { steps } = build;
  const { last, current, next } = selectVisibleSteps(steps);
  const renderStep = (index: number): ReactElement => (
    <StepRow
      key={index}
      number={index + 1}
      text={steps[index]?.text ?? ""}
      progress={steps[index]}
      isCurrent={index === current && checks.length === 0}
    />
  );
  const checks = trials
    ? [<TrialRow key="trials" progress={trials} />]
    : selectVisibleChecks(build, check).map((props) => <CheckRow key={props.command} {...props} />);
  // Check rows take priority over step rows. The current step is the last to be omitted.
  const visibleStepIndexes = [current, last, next]
    .filter((index) => index >= 0)
    .slice(0, MAX_DETAIL_ROWS - checks.length);
  const hint =
    check || trials
      ? `Esc ${trials ? `skips the ${trials.running.includes("mutant") ? "mutants" : "trials"}` : "stops the checks"}`
      : !active && (getFailingChecks(build).length > 0 ? "/plan resume or /plan exit" : "/plan resume to continue");
  const isShortTerminal = size.rows < SHORT_TERMINAL_ROWS;
  const barWidth = Math.min(20, Math.floor(size.columns / 5));
  const labels = getProgressLabels(build);
  // The title is truncated to leave space for `hint`.
  const titleWidth = size.columns - barWidth - visibleWidth(` · ${joinLabels(labels)}   ${hint ? ` · ${hint}` : ""} `);
  const title = truncateEnd(document.title, Math.max(MIN_TITLE_WIDTH, titleWidth));
  return (
    <InlineFrame renderContext={{ size, theme }}>
      <Box paddingX={1}>
        <Text wrap="truncate">
          <Styled color="accent">{active ? SPINNER_CELL : "·"}</Styled> <ProgressBar steps={steps} width={barWidth} />{" "}
          <Labels labels={labels} />
          {"  "}
          {isShortTerminal ? (checks[0] ?? renderStep(current)) : <Styled color="muted">{title}</Styled>}
          {hint && !isShortTerminal && <Styled color="dim"> · {hint}</Styled>}
        </Text>
      </Box>
      <Box flexDirection="column" paddingLeft={3} paddingRight={1}>
        {!isShortTerminal && [...visibleStepIndexes.sort((a, b) => a - b).map(renderStep), ...checks]}
      </Box>
    </InlineFrame>
  );
}

/** Returns step indexes, or -1 for none. `last` prefers a failed step, since a failure blocks build completion. */
function selectVisibleSteps(steps: readonly TrackedStep[]): Record<"last" | "current" | "next", number> {
  const findStepIndex = (expectedStatus: string): number => steps.findIndex(({ status }) => status === expectedStatus);
  const failed = findStepIndex("failed");
  const current =
    [findStepIndex("started"), findStepIndex("open"), failed].find((index) => index >= 0) ?? steps.length - 1;
  const latest = steps.findLastIndex(({ status }, index) => index < current && status !== "open");
  return {
    last: failed >= 0 && failed < current ? failed : latest,
    current,
    next: steps.findIndex(({ status }, index) => index !== current && (status === "open" || status === "started")),
  };
}

interface CheckRowProps {
  readonly status: Label;
  readonly command: string;
}

function TrialRow({ progress }: { readonly progress: TrialProgress }): ReactElement {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  return (
    <CheckRow status={createLabel(formatTrialCount(progress), "accent")} command={formatRunningTrials(progress, now)} />
  );
}

/** Returns a row for the `running` check or, if none is running, for each failing check. */
function selectVisibleChecks(build: Build, running: TurnState["check"]): CheckRowProps[] {
  if (running) {
    const status = createLabel(`${STEP_MARKS.started.text} ${formatRunningCheck(running)}`, "accent");
    return [{ status, command: running.command }];
  }
  const results = getFailingChecks(build).slice(0, MAX_DETAIL_ROWS);
  return results.map((result) => {
    const outcome = formatCheckOutcome({ ...result, exitCode: undefined, before: undefined });
    return { status: createLabel(`${STEP_MARKS.failed.text} Check ${outcome}`, "error"), command: result.command };
  });
}

function CheckRow({ status, command }: CheckRowProps): ReactElement {
  return (
    <Text wrap="truncate">
      <Styled color={status.tone}>{status.text}:</Styled> <Styled bold>{formatSingleLine(command, 200)}</Styled>
    </Text>
  );
}

interface StepRowProps {
  readonly number: number;
  readonly text: string;
  readonly progress?: TrackedStep;
  readonly isCurrent: boolean;
}

/** Renders a failed or skipped status and its note before `text`, so that a narrow terminal truncates `text`. */
function StepRow({ number, text, progress, isCurrent }: StepRowProps): ReactElement {
  const { status = "open", note } = progress ?? {};
  const { text: mark, tone } = STEP_MARKS[status];
  return (
    <Text wrap="truncate">
      <Styled color={tone}>{mark}</Styled> <Styled color="muted">{number}.</Styled>{" "}
      {(status === "failed" || status === "skipped") && (
        <Styled color={tone}>{joinNonEmpty(": ", [status, note && formatSingleLine(note, 200)])} · </Styled>
      )}
      <Styled color={isCurrent ? undefined : "muted"} bold={isCurrent}>
        {summarizeMarkdown(text, 200)}
      </Styled>
    </Text>
  );
}

const BAR_CELLS = { done: "━", failed: "✗", skipped: "╌", started: "─", open: "─" } as const;

/** Renders one element per run of equal cells, because Ink reparses a line's colors for each element in it. */
function ProgressBar({ steps, width }: Pick<Build, "steps"> & { readonly width: number }): ReactElement[] {
  const cells = Array.from({ length: width }, (_, cell) => {
    return steps[Math.floor(((cell + 0.5) * steps.length) / width)]?.status ?? "open";
  });
  const starts = [...cells.keys()].filter((cell) => cells[cell] !== cells[cell - 1]);
  return starts.map((start, run) => {
    const status = cells[start] ?? "open";
    return (
      <Styled key={start} color={status === "open" ? "borderMuted" : STEP_MARKS[status].tone}>
        {BAR_CELLS[status].repeat((starts[run + 1] ?? width) - start)}
      </Styled>
    );
  });
}
