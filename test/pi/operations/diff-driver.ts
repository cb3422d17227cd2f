// Mocks the UI's screens, and passes their options to the test. Import it before any module that loads the UI.
import { vi } from "vitest";

const screens = vi.hoisted(() => ({ renderStatusLine: () => "", mountProgress: () => ({ dispose() {} }) }));
vi.mock("../../../src/pi/load-ui.ts", () => ({ createUiLoader: () => async () => screens }));

const CONFIRMED = Promise.resolve(true);

/**
 * Runs `/plan diff` as in the terminal. `interact` may resolve to the diff's outcome, and `selectFiles` answers the
 * undo checklist. Resolves to the notices.
 */
export async function runInDiff(harness, interact, selectFiles = () => undefined) {
  await harness.endRun();
  const { ctx } = harness;
  let failure: unknown;
  const mountScreen = (task, done) => {
    void task().then(done, (error) => {
      failure = error;
      done(undefined);
    });
    return { dispose() {} };
  };
  Object.assign(screens, {
    mountDiff(_host, options) {
      const revert = (section, file, hunk) => section.edit({ kind: "revert", file, hunk }, CONFIRMED);
      const takeBack = (section) => section.edit({ kind: "take-back" }, CONFIRMED);
      const task = async () => ({
        action: "close",
        comments: [],
        ...(await interact({ ...options, revert, takeBack })),
      });
      return mountScreen(task, options.done);
    },
    mountUndoList: (_host, options) => mountScreen(async () => selectFiles(options), options.answer),
  });
  Object.assign(ctx.ui, { custom: async (create) => create({}, {}, {}, () => {}), setWidget() {} });
  ctx.mode = "tui";
  const output = await harness.runCommand("diff").finally(() => Object.assign(ctx, { mode: "rpc" }));
  if (failure) throw failure;
  return output;
}
