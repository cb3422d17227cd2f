// `/plan commit`: proposes commits, requests confirmation, and creates the commits.
import { getSnapshotsUnavailableReason } from "../../core/operations/undo-scope.ts";
import {
  type CommitPreview,
  formatCommitConfirmation,
  formatCommitReport,
  formatCommitTitle,
  formatOmissions,
  getDefaultCommitSelection,
  getInseparableReason,
  type PreviewCommit,
  selectCommits,
} from "../../core/report/commit-preview.ts";
import { getLastBuiltPlan, hasBuild } from "../../core/state/state.ts";
import { getErrorMessage, joinNonEmpty } from "../../core/text.ts";
import { openRepository } from "../../snapshots/commit/repository.ts";
import { type BuildLogDependencies, updateBuildSummary, withCurrentLog } from "../recording/changes.ts";
import { fitsInConfirm, showConfirm } from "../runtime/dialogs/builtin-dialogs.ts";
import { showCustomDialog, showWithPlainFallback } from "../runtime/dialogs/custom-dialog.ts";
import { showReport } from "../runtime/output.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { executeCommits } from "./execute.ts";
import { createCommitPreview } from "./preview.ts";

export interface CommitDependencies extends BuildLogDependencies, Pick<Runtime, "dialogs" | "loadUi"> {}

const NO_CHANGES = "the build has no uncommitted changes";

export class CommitCommand {
  readonly #deps: CommitDependencies;
  /** The edited messages, by plan and commit scope. They are offered again until all commits are made. */
  readonly #editedMessages = new Map<string, string>();

  constructor(deps: CommitDependencies) {
    this.#deps = deps;
  }

  /** Resolves to whether all commits, and at least one, were created. Skips confirmation in print and JSON mode. */
  async run(bySteps: boolean): Promise<boolean> {
    try {
      return await this.#commitBuild(bySteps);
    } catch (error) {
      this.#deps.session.notify(
        `Nothing was committed: ${getErrorMessage(error).replace(/(?<=^[^\n]*[^.\n])$/, ".")}`,
        "warning",
      );
      return false;
    }
  }

  async #commitBuild(bySteps: boolean): Promise<boolean> {
    const deps = this.#deps;
    const { session, dispatcher } = deps;
    const plan = getLastBuiltPlan(await updateBuildSummary(deps));
    if (!hasBuild(plan)) throw new Error("this session has no build");
    if (getSnapshotsUnavailableReason(plan, session.settings))
      throw new Error("plan.checkpoints is false, so the build's lines are not recorded");
    const { repository, proposal, logLength } = await withCurrentLog(deps, plan, async ({ log }, snapshots) => {
      const repository = await openRepository(snapshots.scope.root);
      return {
        repository,
        logLength: log.length,
        proposal: await createCommitPreview({ ...plan, log }, snapshots, repository, bySteps),
      };
    });
    if (proposal.commits.length === 0)
      throw new Error(joinNonEmpty(".\n", [NO_CHANGES, formatOmissions(proposal, [])]));

    const getMessageKey = ({ scope }: PreviewCommit): string => JSON.stringify([plan.id, scope]);
    const commits = proposal.commits.map((commit) => ({
      ...commit,
      message: this.#editedMessages.get(getMessageKey(commit)) ?? commit.message,
    }));
    const preview = { ...proposal, commits };
    const selected = await this.#confirmCommits(preview, (commit) =>
      this.#editedMessages.set(getMessageKey(commit), commit.message),
    );
    if (!selected) return false;

    if (session.ctx.mode === "tui") session.notify("Running git commit…");
    const report = await withCurrentLog(deps, plan, ({ log }, snapshots) =>
      executeCommits(selected, repository, log, snapshots),
    );
    if (session.isEnded) return false;
    const files = (report.error ? [] : selected).flatMap((commit) =>
      commit.files.flatMap(({ path, after }) => ("id" in after ? { path, id: after.id, logLength } : [])),
    );
    if (report.commits.length > 0)
      dispatcher.dispatchOrDefer({ type: "committed", planId: plan.id, commits: report.commits, files });
    const text = formatCommitReport(preview, selected, report, session.ctx.mode !== "tui");
    if (report.error) {
      session.notify(`${text}\nFix the cause, then run /plan commit${bySteps ? " --steps" : ""} again.`, "warning");
      return false;
    }
    this.#editedMessages.clear();
    showReport(session, text);
    return report.commits.length > 0;
  }

  /** Resolves to the commits to make, or to undefined if the user declines. */
  #confirmCommits(
    preview: CommitPreview,
    onMessageEdited: (commit: PreviewCommit) => void,
  ): Promise<readonly PreviewCommit[] | undefined> {
    const { session, dialogs } = this.#deps;
    const { ui, mode } = session.ctx;
    return showWithPlainFallback(this.#deps, "list of commits", {
      showCustom: (screens) =>
        dialogs.show({}, (signal) =>
          showCustomDialog<readonly PreviewCommit[]>(ui, { signal, fullScreen: true }, (host, answer) =>
            screens.mountCommitDialog(host, { preview, onMessageEdited, answer }),
          ),
        ),
      async showPlain() {
        const selected = selectCommits(preview.commits, getDefaultCommitSelection(preview));
        const reason = getInseparableReason(preview);
        if (reason || selected.length === 0)
          throw new Error(reason ?? `${NO_CHANGES}.\n${formatOmissions(preview, [])}`);
        if (!session.isInteractive) return selected;
        const question = formatCommitConfirmation(preview, selected);
        const fits = mode !== "tui" || fitsInConfirm(question);
        if (!fits) session.notify(question);
        const title = formatCommitTitle(preview, selected.length);
        const isConfirmed = await dialogs.show({}, (signal) =>
          showConfirm(ui, title, fits ? question : preview.verdict.text, { signal }),
        );
        return isConfirmed ? selected : undefined;
      },
    });
  }
}
