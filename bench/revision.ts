import { callTool, type ToolCall } from "../test/support/model-server.ts";
import { Rpc } from "../test/support/rpc.ts";
import { createRow, type Row } from "./measure.ts";
import { PI_PLAN_ARGS, withWorkspace } from "./real-pi.ts";
import { createPlan, getStepCountForLines } from "./sample-plans.ts";

const EDIT = {
  oldText: "20. Move **handler 20** behind an interface.",
  newText: "20. Delete **handler 20**, which nothing calls.",
};

const formatInputLength = ({ input }: ToolCall): string => JSON.stringify(input).length.toLocaleString("en");

/** Measures the size of a revision by edit and by full text, and checks that both show the same plan. */
export const measureRevision = (): Promise<Row[]> =>
  withWorkspace(async ({ model, launch }) => {
    const plan = createPlan(getStepCountForLines(300));
    const revised = plan.replace(EDIT.oldText, EDIT.newText);
    const [byEdit, whole] = [callTool("submit_plan", { edits: [EDIT] }), callTool("submit_plan", { plan: revised })];
    model.script(callTool("submit_plan", { plan }), byEdit);
    const rpc = new Rpc(launch(...PI_PLAN_ARGS, "--mode", "rpc"));
    try {
      await rpc.prompt("/plan split the handlers");
      (await rpc.waitForConfirm()).answer(false);
      const { message } = await rpc.waitForConfirm();
      return [
        createRow(
          "Characters that the model sends to revise one line of 300: by edit / whole",
          "the same plan is shown",
          `${formatInputLength(byEdit)} / ${formatInputLength(whole)}`,
          message.includes(revised.trim()),
        ),
      ];
    } finally {
      await rpc.kill("SIGTERM");
    }
  });
