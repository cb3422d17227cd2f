import type { ExtensionUIContext as PiUi } from "@earendil-works/pi-coding-agent";
import {
  isAllowChoice,
  type PermissionAnswer,
  type PermissionRequest,
  REFUSAL_REASON_PROMPT,
} from "../../core/permission.ts";
import type { State } from "../../core/state/state.ts";
import { escapeInvisibleCharacters, formatSingleLine, joinNonEmpty } from "../../core/text.ts";
import { canRequestPermission } from "../../core/use-cases/interactivity.ts";
import { detectCancelKeys, showInput, showSelect } from "../runtime/dialogs/builtin-dialogs.ts";
import { showCustomDialog, showWithPlainFallback } from "../runtime/dialogs/custom-dialog.ts";
import type { Runtime } from "../runtime/runtime.ts";

export type PermissionDialogDependencies = Pick<
  Runtime,
  "session" | "plans" | "turn" | "dispatcher" | "dialogs" | "loadUi"
>;

/** Shows `request` and records the answer. Resolves to `undefined` if the user could not be asked. */
export async function requestPermission(
  dependencies: PermissionDialogDependencies,
  request: PermissionRequest,
  signal: AbortSignal | undefined,
): Promise<PermissionAnswer | undefined> {
  const { session, plans, turn, dispatcher, dialogs } = dependencies;
  const { ui, mode } = session.ctx;
  const planId = plans.getState().plan?.id ?? "";
  const isValid = ({ plan }: State): boolean =>
    plan?.id === planId && canRequestPermission(mode, plan, session.settings);
  if (!isValid(plans.getState())) return undefined;
  const callKey = `${request.tool} ${request.call.trim()}`;
  if (turn.getState().refusedCalls.includes(callKey)) return { choice: "refuse" };

  const notice = "A tool call is waiting for your permission.";
  const answer = await dialogs.show({ signal, isValid, notice, blocksTurn: true }, (signal) => {
    const blocked = { kind: "permission", message: `Allow ${request.tool}?` } as const;
    return showWithPlainFallback<PermissionAnswer | undefined>(dependencies, "question", {
      showCustom: (screens) =>
        showCustomDialog<PermissionAnswer>(ui, { signal, fullScreen: false, blocked }, (host, answer) =>
          screens.mountPermission(host, { request, answer }),
        ),
      async showPlain() {
        const { answer, stopped } = await detectCancelKeys(ui, () => selectAnswer(ui, request, signal));
        return stopped ? { choice: "stop" } : answer;
      },
    });
  });

  if (answer?.choice === "refuse") turn.dispatch({ type: "call-refused", call: callKey });
  if (answer?.choice === "refuse-all") dispatcher.dispatch({ type: "silenced", planId });
  if (answer?.choice === "stop") {
    // An aborted turn does not deliver the refusal to the model, so move `answer.reason` to the editor.
    if (answer.reason) ui.setEditorText(joinNonEmpty("\n", [ui.getEditorText(), answer.reason]));
    session.ctx.abort();
  }
  if (!answer || !isAllowChoice(answer.choice)) return answer;
  const call = formatSingleLine(request.tool === "bash" ? request.call : callKey, 200);
  const grants = answer.choice === "once" ? [] : request.grants;
  // The review must list every allowed call, so an approval that cannot be recorded is discarded.
  return dispatcher.dispatch({ type: "allowed", planId, call, scope: answer.choice, grants }) === "applied"
    ? answer
    : undefined;
}

type ChoiceEntry = [PermissionAnswer["choice"] | "refuse-with-reason", label: string];

async function selectAnswer(ui: PiUi, request: PermissionRequest, signal: AbortSignal): Promise<PermissionAnswer> {
  const { tool, call, reason, claims, consequence, grants } = request;
  const granted = formatSingleLine(grants.map((grant) => ("tool" in grant ? grant.tool : grant.command)).join(", "));
  const title = joinNonEmpty("\n\n", [
    `Allow this call of ${tool} while planning?`,
    call,
    reason,
    claims && `Tool description (unverified): ${claims}`,
    consequence,
  ]);
  const allowChoices: ChoiceEntry[] = [
    ["once", "Allow once"],
    ["plan", `Allow for this plan: ${granted}`],
    ["always", `Always allow, in your global settings: ${granted}`],
  ];
  // `refuse` is first because Enter selects the first choice by default.
  const choices: ChoiceEntry[] = [
    ["refuse", "Refuse"],
    ...allowChoices.slice(0, grants.length > 0 ? undefined : 1),
    ["refuse-with-reason", "Refuse, and say why…"],
    ["refuse-all", "Refuse, and stop asking until planning ends"],
    ["stop", "Refuse, and stop the turn"],
  ];
  const labels = choices.map(([, label]) => label);
  const selectedIndex = await showSelect(ui, escapeInvisibleCharacters(title), labels, { signal });
  const [choice = "refuse"] = choices[selectedIndex ?? 0] ?? [];
  return choice === "refuse-with-reason"
    ? { choice: "refuse", reason: await showInput(ui, REFUSAL_REASON_PROMPT, { signal }) }
    : { choice };
}
