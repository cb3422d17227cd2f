// Measures rendering with the real adapter and Ink, on a mock terminal that renders a frame after every key burst.
import { initTheme, type Theme } from "@earendil-works/pi-coding-agent";
import type { TUI } from "@earendil-works/pi-tui";
import { createStore } from "zustand/vanilla";
import { createUi } from "../src/pi/ink/adapter.tsx";
import type { MountedComponent, ScreenHost } from "../src/pi/runtime/screens.ts";
import { LONG_QUESTION, LONG_SCRIPT_REQUEST, STORE_QUESTION } from "../stories/dialogs.ts";
import { buildSession, type SessionBuilder } from "../stories/session-builder.ts";
import { theme } from "../stories/theme.ts";
import { computeMedian, computePercentile, createRow, formatMilliseconds, measureTime, type Row } from "./measure.ts";
import { createLongSession } from "./restore.ts";
import { createLargestPlan, createPlan, getStepCountForLines } from "./sample-plans.ts";

const KEYS = 300;
const BURST = 120;
const [UP, DOWN, PAGE_DOWN] = ["\x1b[A", "\x1b[B", "\x1b[6~"];

const ui = createUi();

class Screen {
  /** The number of renders that Ink requested in addition to the explicit ones. */
  extraFrames = 0;
  readonly #columns: number;
  readonly #component: MountedComponent;

  constructor(open: (host: ScreenHost) => MountedComponent, columns = 100, rows = 30) {
    const tui = { terminal: { columns, rows }, requestRender: () => this.extraFrames++ } as unknown as TUI;
    this.#columns = columns;
    this.#component = open({ tui, theme: theme as unknown as Theme, onError: (error) => void Promise.reject(error) });
    this.#component.render(columns);
  }

  /** Returns the milliseconds from the first of `keys` to the rendered frame. */
  async press(keys: readonly string[]): Promise<number> {
    const elapsed = measureTime(() => {
      for (const key of keys) this.#component.handleInput?.(key);
      this.#component.render(this.#columns);
    });
    await new Promise(setImmediate);
    return elapsed;
  }

  /** Returns the 95th percentile key latency. By default every fifth key scrolls to an uncached page. */
  async measureKeyTime(
    getKey = (n: number): string => (n % 100 === 99 ? "g" : n % 5 === 4 ? PAGE_DOWN : "j"),
  ): Promise<number> {
    const times: number[] = [];
    for (let key = 0; key < KEYS; key++) times.push(await this.press([getKey(key)]));
    return computePercentile(times, 0.95);
  }

  close(): void {
    this.#component.dispose();
  }
}

function mountReview({ plans }: SessionBuilder, columns?: number, rows?: number): Screen {
  const returnEmptyNote = async () => ({ text: "", tone: "muted" }) as const;
  const actions = {
    decide() {},
    comment: () => true,
    edit: returnEmptyNote,
    save: returnEmptyNote,
    copy: returnEmptyNote,
  };
  return new Screen(
    (host) =>
      ui.mountReview(host, {
        plans,
        metadata: createStore(() => ({ checks: [], unreadMessages: [] })),
        canApproveStepwise: true,
        actions,
        onActivity() {},
      }).component,
    columns,
    rows,
  );
}

async function measureAndClose<Result>(screen: Screen, measure: (screen: Screen) => Promise<Result>): Promise<Result> {
  return measure(screen).finally(() => screen.close());
}

async function measureBurst(screen: Screen): Promise<{ time: number; frames: number }> {
  const times: number[] = [];
  for (let round = 0; round < 9; round++) times.push(await screen.press(Array(BURST).fill(round % 2 ? "k" : "j")));
  return { time: computeMedian(times), frames: 1 + screen.extraFrames / times.length };
}

export async function measureRendering(): Promise<Row[]> {
  initTheme("dark");
  const largest = createLargestPlan();
  const [short, long] = [
    buildSession()
      .enter()
      .submit(createPlan(getStepCountForLines(150))),
    buildSession().enter().submit(largest),
  ];
  const measureKeyTime = (screen: Screen) => measureAndClose(screen, () => screen.measureKeyTime());
  await measureKeyTime(mountReview(short));
  const keys = [await measureKeyTime(mountReview(short)), await measureKeyTime(mountReview(long))];
  const wide = await measureKeyTime(mountReview(long, 200, 50));
  const bursts = [
    await measureAndClose(mountReview(short), measureBurst),
    await measureAndClose(mountReview(long), measureBurst),
  ];

  const rewritten = buildSession().enter().submit(largest).reject().submit(largest.replaceAll("handle", "widget"));
  const comparing = measureTime(() => mountReview(rewritten).close());

  const { plans } = createLongSession(200);
  const dashboard = await measureKeyTime(
    new Screen((host) => ui.mountDashboard(host, { plans, root: "/", catalog: [], startsAt: "session", close() {} })),
  );

  const request = { ...LONG_SCRIPT_REQUEST, call: largest.slice(0, 64 * 1024) };
  const permission = await measureKeyTime(new Screen((host) => ui.mountPermission(host, { request, answer() {} })));
  const questions = await measureAndClose(
    new Screen((host) =>
      ui.mountQuestions(host, {
        questions: [STORE_QUESTION, LONG_QUESTION, STORE_QUESTION, LONG_QUESTION],
        answer() {},
      }),
    ),
    (screen) => screen.measureKeyTime((n) => [DOWN, UP, "\t"][n % 3] ?? ""),
  );

  return [
    createRow(
      "Review, key to frame at 100x30, 95th percentile: 150 lines / 1 MiB",
      "16 ms",
      keys.map(formatMilliseconds).join(" / "),
      Math.max(...keys) <= 16,
    ),
    createRow("The same at 200x50 with the outline, 1 MiB", "33 ms", formatMilliseconds(wide), wide <= 33),
    createRow(
      `A burst of ${BURST} scroll keys: 150 lines / 1 MiB`,
      "under 50 ms",
      bursts.map(({ time }) => formatMilliseconds(time)).join(" / "),
      bursts.every(({ time }) => time < 50),
    ),
    createRow(
      "Frames drawn for a burst",
      "1",
      bursts.map(({ frames }) => frames).join(" / "),
      bursts.every(({ frames }) => frames === 1),
    ),
    createRow(
      "Parsing, comparing and opening two 1 MiB versions with no step alike",
      "under 1 s",
      formatMilliseconds(comparing),
      comparing < 1000,
    ),
    createRow(
      "Dashboard of 200 plans: key to frame, 95th percentile",
      "16 ms",
      formatMilliseconds(dashboard),
      dashboard <= 16,
    ),
    createRow(
      "The same for permission for a 64 KiB command / for four questions",
      "16 ms",
      `${formatMilliseconds(permission)} / ${formatMilliseconds(questions)}`,
      Math.max(permission, questions) <= 16,
    ),
  ];
}
