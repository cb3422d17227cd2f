import { formatDashboardMarkdown } from "../../core/report/dashboard.ts";
import { type CatalogEntry, formatPlanList, isSavedPlan, sortNewestFirst } from "../../core/report/plan-catalog.ts";
import { formatStatusReport } from "../../core/report/status.ts";
import { getActivePlan, getLastBuiltPlan, isGated } from "../../core/state/state.ts";
import { getErrorMessage } from "../../core/text.ts";
import { toProjectPath } from "../../fs/canonical-paths.ts";
import { listSavedPlans } from "../../storage/saved-plans.ts";
import { showCustomDialog, showWithPlainFallback } from "../runtime/dialogs/custom-dialog.ts";
import { showReport } from "../runtime/output.ts";
import { PROGRESS_WIDGET_ROWS } from "../runtime/status-display.ts";
import type { ReportsDependencies } from "./dependencies.ts";

/** The height of Pi's prompt and footer, with the blank line above them. */
const ROWS_AROUND_NOTICE = 7;

export interface ReportsFeature {
  showStatus(): Promise<void>;
  showDashboard(): Promise<void>;
  showPlanList(): Promise<void>;
}

export function createReports(deps: ReportsDependencies): ReportsFeature {
  return {
    showStatus: () => showStatus(deps),
    showDashboard: () => showDashboard(deps, "session"),
    showPlanList: () => showDashboard(deps, "catalog"),
  };
}

async function showStatus(deps: ReportsDependencies): Promise<void> {
  const { session } = deps;
  const state = await deps.refreshBuild();
  const shell = isGated(state) ? await deps.getShellAccess() : undefined;
  const unfinishedBuildNotice =
    state.plan || !session.isInteractive ? undefined : await deps.getUnfinishedBuildNotice();
  const isWorking = !session.ctx.isIdle();
  const builds =
    getActivePlan(state) || getLastBuiltPlan(state) ? [] : await deps.listPersistedBuilds().catch(() => []);
  const { columns = 80, rows = 24 } = process.stdout;
  const reservedRows = ROWS_AROUND_NOTICE + (state.plan?.phase === "building" ? PROGRESS_WIDGET_ROWS : 0);
  const size = session.ctx.mode === "tui" ? { columns: columns - 2, rows: rows - reservedRows } : undefined;
  const context = { shell, unfinishedBuildNotice, isWorking, persistedBuild: builds[0]?.plan, size };
  showReport(session, formatStatusReport(state, session.ctx.cwd, context));
}

/** Shows `/plan dashboard` or `/plan list`, which differ only in the initially selected section. */
async function showDashboard(deps: ReportsDependencies, startsAt: "session" | "catalog"): Promise<void> {
  const { session, plans, dialogs } = deps;
  const { ui, cwd: root } = session.ctx;
  const [state, catalog] = await Promise.all([deps.refreshBuild(), readCatalog(deps)]);
  const formatAsText = (): string =>
    startsAt === "session"
      ? formatDashboardMarkdown(state, root, catalog)
      : formatPlanList(state, catalog) || `No builds found, and no plans are saved in ${session.settings.plansDir}.`;
  const selected = await showWithPlainFallback(deps, "dashboard", {
    showCustom: (screens) =>
      dialogs.show({}, (signal) =>
        showCustomDialog<CatalogEntry>(ui, { signal, fullScreen: true }, (host, close) =>
          screens.mountDashboard(host, { plans, root, catalog, startsAt, close }),
        ),
      ),
    showPlain: () => void showReport(session, formatAsText()),
  });
  if (selected) await (isSavedPlan(selected) ? deps.openForReview(selected.file) : deps.adoptBuild(selected));
}

/** Reads persisted builds and saved plans. A source that fails is omitted, with a warning. */
async function readCatalog({ session, listPersistedBuilds }: ReportsDependencies): Promise<CatalogEntry[]> {
  const { cwd } = session.ctx;
  const handleError = (error: unknown): [] => {
    session.notify(getErrorMessage(error), "warning");
    return [];
  };
  const [builds, saved] = await Promise.all([
    listPersistedBuilds().catch(handleError),
    listSavedPlans(session.settings.plansDir, cwd).catch(handleError),
  ]);
  return sortNewestFirst([...builds, ...saved.map((plan) => ({ ...plan, file: toProjectPath(plan.file, cwd) }))]);
}
