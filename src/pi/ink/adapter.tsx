import { setImmediate, setTimeout } from "node:timers/promises";
import { renderToString } from "ink";
import { ApprovalOverlay } from "../../ui/ApprovalOverlay.tsx";
import { CommitDialog } from "../../ui/CommitDialog.tsx";
import { CommitView } from "../../ui/commit/view.ts";
import type { Clock } from "../../ui/components/key-guard.ts";
import { Dashboard } from "../../ui/Dashboard.tsx";
import { DiffViewer } from "../../ui/DiffViewer.tsx";
import { DashboardView } from "../../ui/dashboard/view.ts";
import { DiffView } from "../../ui/diff/view.ts";
import { PermissionDialog } from "../../ui/PermissionDialog.tsx";
import { PermissionView } from "../../ui/permission/view.ts";
import { QuestionsDialog } from "../../ui/QuestionsDialog.tsx";
import { QuestionsView } from "../../ui/questions/view.ts";
import { Bookmark } from "../../ui/review/bookmark.ts";
import { SeenBlockTracker } from "../../ui/review/read-progress.ts";
import { ReviewView } from "../../ui/review/view.ts";
import { StatusLine } from "../../ui/StatusLine.tsx";
import { UndoList } from "../../ui/UndoList.tsx";
import { UndoView } from "../../ui/undo/view.ts";
import type { ScreenFactory } from "../runtime/screens.ts";
import { createDiffTheme } from "./diff-theme.ts";
import { createTheme, getRenderContext, mountView } from "./mount.tsx";
import { mountProgress } from "./progress.tsx";

// Pi truncates the status line to the terminal width.
const STATUS_COLUMNS = 200;

const CLOCK: Clock = {
  now: () => performance.now(),
  async wait(milliseconds) {
    await setTimeout(milliseconds);
    // If the event loop was blocked, input that arrived before the timeout is still unread.
    await setImmediate();
  },
};

export function createUi(): ScreenFactory {
  const seenBlockTracker = new SeenBlockTracker();
  const bookmark = new Bookmark();
  return {
    mountReview(host, { onActivity, ...options }) {
      const view = new ReviewView({ ...getRenderContext(host), ...options, seenBlockTracker, bookmark, clock: CLOCK });
      const mounted = mountView(host, view, <ApprovalOverlay store={view.store} />);
      return {
        isBusy: () => view.isBusy,
        getVersionNumber: () => view.store.getState().content.version,
        setCountdown: (secondsLeft) => view.setCountdown(secondsLeft),
        component: {
          ...mounted,
          handleInput(data) {
            onActivity();
            mounted.handleInput?.(data);
          },
          handleMouse(event) {
            if (event.type !== "move") onActivity();
            return mounted.handleMouse?.(event);
          },
        },
      };
    },

    mountDashboard(host, options) {
      const view = new DashboardView({ ...getRenderContext(host), ...options, now: CLOCK.now });
      return mountView(host, view, <Dashboard store={view.store} />);
    },

    mountPermission(host, options) {
      const view = new PermissionView({ ...getRenderContext(host), ...options, clock: CLOCK });
      return mountView(host, view, <PermissionDialog store={view.store} />);
    },

    mountQuestions(host, options) {
      const view = new QuestionsView({ ...getRenderContext(host), ...options, clock: CLOCK });
      return mountView(host, view, <QuestionsDialog store={view.store} />);
    },

    mountDiff(host, options) {
      const diffTheme = createDiffTheme(host);
      const view = new DiffView({ ...getRenderContext(host), ...options, diffTheme, clock: CLOCK });
      return mountView(host, view, <DiffViewer store={view.store} />);
    },

    mountUndoList(host, options) {
      const view = new UndoView({ ...getRenderContext(host), ...options, clock: CLOCK });
      return mountView(host, view, <UndoList store={view.store} />);
    },

    mountCommitDialog(host, options) {
      const view = new CommitView({ ...getRenderContext(host), ...options, clock: CLOCK });
      return mountView(host, view, <CommitDialog store={view.store} />);
    },

    mountProgress,

    renderStatusLine: (stores, theme) =>
      renderToString(<StatusLine {...stores} theme={createTheme(theme)} />, { columns: STATUS_COLUMNS }),
  };
}
