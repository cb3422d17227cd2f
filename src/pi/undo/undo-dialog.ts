import {
  formatShortUndoConfirmation,
  formatUndoConfirmation,
  getDefaultSelection,
  type UndoPreview,
} from "../../core/report/undo-messages.ts";
import { fitsInConfirm, showConfirm } from "../runtime/dialogs/builtin-dialogs.ts";
import { showCustomDialog, showWithPlainFallback } from "../runtime/dialogs/custom-dialog.ts";
import type { DialogRequest } from "../runtime/dialogs/queue.ts";
import type { UndoDependencies } from "./dependencies.ts";

/** Shows a checklist (terminal) or a confirmation. Resolves to the selected paths, or to undefined if declined. */
export function selectFilesToRestore(
  deps: UndoDependencies,
  request: DialogRequest,
  title: string,
  preview: UndoPreview,
): Promise<ReadonlySet<string> | undefined> {
  const { session, dialogs } = deps;
  const { ui, mode } = session.ctx;
  return showWithPlainFallback(deps, "list of files", {
    showCustom: (screens) =>
      dialogs.show(request, (signal) =>
        showCustomDialog<ReadonlySet<string>>(ui, { signal, fullScreen: true }, (host, answer) =>
          screens.mountUndoList(host, { title, preview, answer }),
        ),
      ),
    async showPlain() {
      const fullQuestion = formatUndoConfirmation(preview);
      const fits = mode !== "tui" || fitsInConfirm(fullQuestion);
      if (!fits) session.notify(fullQuestion);
      const question = fits ? fullQuestion : formatShortUndoConfirmation(preview);
      const isConfirmed = await dialogs.show(request, (signal) => showConfirm(ui, title, question, { signal }));
      const defaultSelection = getDefaultSelection(preview);
      return isConfirmed && (defaultSelection.size > 0 || preview.candidates.length === 0)
        ? defaultSelection
        : undefined;
    },
  });
}
