import type { ExtensionUIContext } from "@earendil-works/pi-coding-agent";
import { type Answer, isAnswered, type Question, type QuestionsResult } from "../../core/questions.ts";
import { getActivePlan, type State } from "../../core/state/state.ts";
import { formatSingleLine, joinNonEmpty } from "../../core/text.ts";
import { detectCancelKeys, showInput, showSelect } from "../runtime/dialogs/builtin-dialogs.ts";
import { showCustomDialog, showWithPlainFallback } from "../runtime/dialogs/custom-dialog.ts";
import type { PlanningDependencies } from "./dependencies.ts";

const CUSTOM_ANSWER_LABEL = "Answer in my own words…";
const DONE_LABEL = "Done selecting";

/** Resolves to `undefined` if the dialog is cancelled programmatically before any question is answered. */
export async function showQuestionsDialog(
  deps: PlanningDependencies,
  planId: string,
  questions: readonly Question[],
  signal: AbortSignal | undefined,
): Promise<QuestionsResult | undefined> {
  const { ui } = deps.session.ctx;
  const blocked = { kind: "question", message: formatSingleLine(questions[0]?.question ?? "", 80) } as const;
  const isValid = (state: State): boolean => getActivePlan(state)?.id === planId;
  let response: QuestionsResult | undefined;
  await deps.dialogs.show({ signal, isValid, notice: "A question is waiting.", blocksTurn: true }, async (signal) => {
    response = await showWithPlainFallback(deps, "question", {
      showCustom: (screens) =>
        showCustomDialog<QuestionsResult>(ui, { signal, fullScreen: false, blocked }, (host, answer) =>
          screens.mountQuestions(host, { questions, answer }),
        ),
      showPlain: () => askWithBuiltinDialogs(ui, questions, signal),
    });
  });
  return response;
}

/** If an RPC client aborts the turn, the answers given before the abort are still returned. */
async function askWithBuiltinDialogs(
  ui: ExtensionUIContext,
  questions: readonly Question[],
  signal: AbortSignal,
): Promise<QuestionsResult | undefined> {
  const { answer: answers, stopped } = await detectCancelKeys(ui, () => askSequentially(ui, questions, signal));
  if (signal.aborted && !answers.some(isAnswered)) return undefined;
  return { answers, stopped: stopped || signal.aborted };
}

async function askSequentially(
  ui: ExtensionUIContext,
  questions: readonly Question[],
  signal: AbortSignal,
): Promise<Answer[]> {
  const answers: Answer[] = [];
  for (const question of questions) {
    const answer = await askQuestion(ui, question, signal);
    if (!answer) break;
    answers.push(answer);
  }
  return questions.map(({ question }, index) => answers[index] ?? { question, chosen: [] });
}

/** Pi's `select` returns one option, so a `multiple` question is repeated until the user selects `DONE_LABEL`. */
async function askQuestion(
  ui: ExtensionUIContext,
  { question, options, multiple }: Question,
  signal: AbortSignal,
): Promise<Answer | undefined> {
  const title = formatSingleLine(question);
  let remaining = options;
  const getSelected = (): string[] => options.filter((option) => !remaining.includes(option)).map(({ label }) => label);
  do {
    const isFirst = remaining === options;
    const labels = remaining.map(({ label, description }) =>
      formatSingleLine(joinNonEmpty(": ", [label, description])),
    );
    const prompt = isFirst ? title : formatSingleLine(`${question} Anything besides ${getSelected().join(", ")}?`);
    const choices = [...labels, CUSTOM_ANSWER_LABEL, ...(isFirst ? [] : [DONE_LABEL])];
    const index = await showSelect(ui, prompt, choices, { signal });
    if (index === undefined && isFirst) return undefined;
    if (index === remaining.length)
      return { question, chosen: getSelected(), words: await showInput(ui, title, { signal }) };
    if (index === undefined || index > remaining.length) break;
    remaining = remaining.toSpliced(index, 1);
  } while (multiple && remaining.length > 0);
  return { question, chosen: getSelected() };
}
