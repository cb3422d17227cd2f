import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { parseSettings } from "../../../src/core/settings.ts";
import { showReviewConfirm } from "../../../src/pi/review/confirm.ts";
import { Countdown } from "../../../src/pi/review/countdown.ts";
import { showReviewOverlay } from "../../../src/pi/review/overlay.ts";
import { buildSession } from "../../../stories/session-builder.ts";

const DEFAULT_SECONDS = parseSettings(undefined).settings.autoSubmitSeconds;

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

const metadata = { async load() {}, getState: () => ({ checks: [], unreadMessages: [] }) };
const createDependencies = (ui) => ({
  session: { ctx: { ui }, settings: parseSettings(undefined).settings },
  plans: buildSession().enter().submit("1. Go\x1b[8m").plans,
});

/** Opens a confirm dialog that is never answered. Like Pi's, it resolves to false when it is aborted. */
async function openConfirm(seconds) {
  const review = { turn: new AbortController() };
  const ui = {
    onTerminalInput(listener) {
      review.pressKey = () => listener("j");
      return () => {};
    },
    confirm(_title, message, { signal }) {
      review.message = message;
      return new Promise((resolve) => signal.addEventListener("abort", () => resolve(false)));
    },
  };
  const options = { metadata, signal: review.turn.signal, getTimerSeconds: () => seconds };
  showReviewConfirm(createDependencies(ui), options).then((decision) => Object.assign(review, { decision }));
  await vi.advanceTimersByTimeAsync(0);
  return review;
}

test("auto-submit approves after exactly 60 seconds by default", async () => {
  const review = await openConfirm(DEFAULT_SECONDS);
  await vi.advanceTimersByTimeAsync(59_999);
  expect(review.decision).toBeUndefined();
  await vi.advanceTimersByTimeAsync(1);
  expect(review.decision).toEqual({ type: "approved", by: "timer", fresh: false, version: 1 });
  expect(vi.getTimerCount()).toBe(0);
});

test("a key press restarts the countdown", async () => {
  const review = await openConfirm(DEFAULT_SECONDS);
  await vi.advanceTimersByTimeAsync(59_500);
  review.pressKey();
  await vi.advanceTimersByTimeAsync(59_999);
  expect(review.decision).toBeUndefined();
});

test("an abort rejects the plan and clears the timer", async () => {
  const review = await openConfirm(DEFAULT_SECONDS);
  review.turn.abort();
  await vi.advanceTimersByTimeAsync(0);
  expect([review.decision.type, vi.getTimerCount()]).toEqual(["rejected", 0]);
});

test("without auto-submit no timer starts, and the dialog escapes control characters", async () => {
  expect((await openConfirm(undefined)).message).toContain("1. Go␛[8m");
  expect(vi.getTimerCount()).toBe(0);
});

test("a paused countdown stays at its initial value", () => {
  const ticks = [];
  let isPaused = true;
  const onExpiry = vi.fn();
  new Countdown({ seconds: 2, isPaused: () => isPaused, onTick: (seconds) => ticks.push(seconds), onExpiry }).restart();
  vi.advanceTimersByTime(3000);
  expect(onExpiry).not.toHaveBeenCalled();
  isPaused = false;
  vi.advanceTimersByTime(2000);
  expect(ticks).toEqual([2, 2, 2, 2, 1]);
  expect(onExpiry).toHaveBeenCalledOnce();
});

test("the overlay's countdown pauses while a text input is open, then restarts", async () => {
  const review = { component: { dispose() {} }, isBusy: () => true, getVersionNumber: () => 1, setCountdown() {} };
  const deps = createDependencies({ custom: async (create) => create({}, {}, {}, () => {}) });
  const onDecision = vi.fn();
  showReviewOverlay(
    deps,
    { mountReview: () => review },
    { metadata, signal: new AbortController().signal, getTimerSeconds: () => 60 },
  ).then(onDecision);
  await vi.advanceTimersByTimeAsync(600_000);
  review.isBusy = () => false;
  await vi.advanceTimersByTimeAsync(59_999);
  expect(onDecision).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(1);
  expect(onDecision).toHaveBeenCalledWith({ type: "approved", by: "timer", fresh: false, version: 1 });
});
