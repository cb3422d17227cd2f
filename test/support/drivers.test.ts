import { expect, test } from "vitest";
import { createTestDirectory } from "./cleanup.ts";
import { callTool, createE2eFixture, getToolResults } from "./e2e-fixture.ts";

const ASKING_EXTENSION = `export default (pi) => pi.registerCommand("ask", {
  handler: async (_, { ui }) => ui.notify("Answer: " + (await ui.confirm("Go on?", "Really?"))),
});`;

async function createReadFixture() {
  const extensions = [createTestDirectory().write("asking.mjs", ASKING_EXTENSION)];
  const fixture = await createE2eFixture({ files: { "note.txt": "a note" }, extensions, loadPlan: false });
  fixture.model.script(["Reading.", callTool("read", { path: "note.txt" })], "I have read it.");
  return fixture;
}

test("print mode prints the last reply, and the model records its requests", async () => {
  const { pi, model } = await createReadFixture();

  expect(await pi.print("Read the note")).toEqual({ code: 0, stdout: "I have read it.\n", stderr: "" });
  expect(model.context).toContain("Read the note\nReading.\nnote.txt\na note");
});

test("JSON mode prints the events", async () => {
  const { pi } = await createReadFixture();

  const { events } = await pi.json("Read the note");

  expect(getToolResults(events)).toMatchObject([{ tool: "read", text: "a note", isError: false }]);
});

test("RPC runs a turn, answers a confirm and closes", async () => {
  const { pi } = await createReadFixture();
  const rpc = await pi.rpc();

  await rpc.runPrompt("Read the note");
  expect(rpc.results).toMatchObject([{ tool: "read", text: "a note" }]);

  await rpc.prompt("/ask");
  const confirm = await rpc.waitForConfirm();
  expect(confirm).toMatchObject({ title: "Go on?", message: "Really?" });
  confirm.answer(true);
  await expect.poll(() => rpc.notices).toEqual(["Answer: true"]);

  expect(await rpc.close()).toMatchObject({ code: 0 });
});

test("the terminal accepts keys, handles a resize, and shows the screen when a wait fails", async () => {
  const { pi } = await createReadFixture();
  const terminal = await pi.terminal({ columns: 80, rows: 24 });

  terminal.submit("Read the note");
  await terminal.waitForText("I have read it.");
  await terminal.waitForText(/^─{80}$/m);

  terminal.resize({ columns: 120, rows: 30 });
  await terminal.waitForText(/^─{120}$/m);

  terminal.submit("/ask");
  await terminal.waitForText("Really?");
  await terminal.pressUntil("escape", "Answer: false");

  await terminal.kill();
  await expect(terminal.waitForText("absent text")).rejects.toThrow(/exited before.*I have read it/s);
});
