import { expect, test } from "vitest";
import { callTool, createE2eFixture } from "../support/e2e-fixture.ts";
import {
  callSubmitPlan,
  callWrite,
  countOccurrences,
  createDeferredReply,
  INSTRUCTIONS,
  PLAN,
  REVISED_PLAN,
  TASK,
} from "./model-script.ts";
import { openReview, REVIEW_HINT, typeInTextBox } from "./review-helpers.ts";

const LONG_PLAN = `# A long plan\n\n${Array.from(
  { length: 80 },
  (_, index) => `Paragraph ${index + 1}.\t日本語 ${"and so on ".repeat(8)}`,
).join("\n\n")}`;

test.for(["fullscreen", "regular"])("in %s mode a plan is scrolled, resized and approved", async (tuiMode) => {
  const fixture = await createE2eFixture({ settings: { tuiMode } });
  const terminal = await openReview(fixture, { plan: LONG_PLAN });
  fixture.model.script(callWrite());

  terminal.press("G");
  await terminal.waitForText("Paragraph 80.");
  terminal.press("g");
  await terminal.waitForText("Paragraph 1.");
  terminal.press("pageDown");
  await terminal.waitForTextGone("Paragraph 1.");
  const [first = ""] = terminal.screen.match(/Paragraph \d+\./) ?? [];

  terminal.resize({ columns: 40, rows: 12 });
  const isRedrawn = () => terminal.screen.split("\n").length === 12 && terminal.hasText(REVIEW_HINT);
  await terminal.waitUntil("the same text in the small review", () => isRedrawn() && terminal.hasText(first));
  await terminal.pressUntil("enter", () => fixture.project.has("hello.txt"));
});

test("a comment and a reason lead to a revision, which shows their status", async () => {
  const fixture = await createE2eFixture();
  const { model, project } = fixture;
  const terminal = await openReview(fixture);
  model.script(callSubmitPlan(REVISED_PLAN), callWrite());

  terminal.press("tab", "tab");
  await typeInTextBox(terminal, "c", "Make it warm");
  terminal.press("enter");
  await terminal.waitForText(REVIEW_HINT);
  await typeInTextBox(terminal, "n", "Too cold");
  terminal.press("enter");

  await terminal.waitForText("a warm greeting");
  expect(model.context).toMatch(/Reason: Too cold.*Write the greeting.*Comment: Make it warm/s);
  expect(terminal.screen).toMatch(/Too cold.*changed +Make it warm/s);
  await terminal.pressUntil("y", () => project.has("hello.txt"));
});

test("the transcript shows the task, a line for a blocked call and an entry that expands to the plan", async () => {
  const fixture = await createE2eFixture();
  fixture.model.script(callTool("write", { path: "hello.txt", content: "The file's content" }));
  const terminal = await openReview(fixture, { rows: 50 });

  await terminal.pressUntil("escape", "v1 not approved");
  await terminal.waitForText(/Add a greeting.*Blocked: write hello.txt · write changes files.*Plan v1 Greet the user/s);
  for (const noise of [INSTRUCTIONS, "The file's content", "wave back"]) expect(terminal.screen).not.toContain(noise);

  terminal.press("ctrl+o");
  await terminal.waitForText("wave back");
});

test("Esc returns to the editor without a model request, even if the message had other calls", async () => {
  const { pi, model } = await createE2eFixture({ files: { "note.txt": "a note" } });
  const terminal = await pi.terminal();
  const reply = createDeferredReply();
  model.script(reply.turn, "I will revise it.");
  terminal.submit(`/plan ${TASK}`);
  await terminal.waitForText("Working");
  reply.resolve([callSubmitPlan(), callTool("read", { path: "note.txt" })]);
  await terminal.waitForText(REVIEW_HINT);

  await terminal.pressUntil("escape", "v1 not approved");
  await terminal.waitForText("note.txt");
  await terminal.waitForTextGone("Working");
  terminal.submit("Make it warmer");
  await terminal.waitForText("I will revise it.");

  expect(model.requests).toHaveLength(2);
  expect(model.context).toMatch(/closed the review.*Make it warmer/s);
});

test("the review waits for the user to stop typing, and keeps the draft", async () => {
  const { pi, model } = await createE2eFixture();
  const terminal = await pi.terminal();
  const reply = createDeferredReply();
  model.script(reply.turn);
  terminal.submit(`/plan ${TASK}`);
  await terminal.waitUntil("the request", reply.wasRequested);
  terminal.type("my draft ");
  await terminal.waitForText("my draft");

  reply.resolve(callSubmitPlan());
  await terminal.pressUntil("y", "A plan is ready for review");
  await terminal.waitForText(REVIEW_HINT);
  await terminal.pressUntil("escape", "v1 not approved");

  await terminal.waitForText("my draft y");
});

test("typing, a paste, a key repeat and a key release trigger no decision", async () => {
  const fixture = await createE2eFixture();
  const terminal = await openReview(fixture);
  const ignoredInputs = {
    typing: "okay\r",
    unbracketedPaste: "yes please\r",
    paste: "\x1b[200~y\r\x1b[201~",
    repeat: "\x1b[121;1:2u\x1b[13;1:2u",
    release: "\x1b[121;1:3u\x1b[13;1:3u",
  };

  for (const ignoredInput of Object.values(ignoredInputs)) {
    // An accepted `d` proves that the typing guard has expired, so each input is rejected independently.
    await terminal.pressUntil("d", "No earlier version");
    terminal.type(ignoredInput);
    terminal.press("up");
    await terminal.waitForTextGone("No earlier version");
  }
  await terminal.pressUntil("q", "v1 not approved");

  expect(fixture.model.requests).toHaveLength(1);
});

test("the countdown pauses while a text box is open, and approves after it closes", async () => {
  const fixture = await createE2eFixture({ settings: { plan: { autoSubmitSeconds: 3 } } });
  const terminal = await openReview(fixture, { flags: "--auto-submit" });
  fixture.model.script(callWrite());

  await typeInTextBox(terminal, "n", "Let me think");
  await terminal.waitForText("timer paused");
  terminal.press("escape");

  await terminal.waitForText("approved by the timer");
  await terminal.waitUntil("the build", () => fixture.project.has("hello.txt"));
});

test("an unsent comment survives a crash, and is sent with the approval", async () => {
  const fixture = await createE2eFixture();
  const crashing = await openReview(fixture);
  await typeInTextBox(crashing, "c", "Keep it short");
  crashing.press("enter");
  await crashing.waitForText(REVIEW_HINT);
  await crashing.kill();

  const terminal = await fixture.pi.terminal({ args: ["-c"] });
  terminal.submit("/plan review");
  await terminal.waitForText(REVIEW_HINT);
  await terminal.pressUntil("y", "Done.");

  expect(fixture.model.context).toContain("Comment: Keep it short");
});

test.for(["a tool call", "/plan review"])("f from %s drops the research, also after a restart", async (origin) => {
  const fixture = await createE2eFixture({ files: { "note.txt": "Findings of the research" } });
  const { pi, model } = fixture;
  model.script(callTool("read", { path: "note.txt" }));
  const terminal = await openReview(fixture);
  if (origin === "/plan review") {
    await terminal.pressUntil("escape", "v1 not approved");
    terminal.submit("/plan review");
    await terminal.waitForText(REVIEW_HINT);
  }

  await terminal.pressUntil("f", "/plan resume");
  await terminal.kill();
  await (await pi.rpc("-c")).runPrompt("Go on");

  const [planning, , ...building] = model.requests;
  expect(building).toHaveLength(2);
  for (const { messages, tools } of building) {
    const context = messages.map(({ text }) => text).join("\n");
    expect([TASK, PLAN, "Findings"].map((part) => countOccurrences(context, part))).toEqual([1, 1, 0]);
    expect([messages[0], tools]).toEqual([planning?.messages[0], planning?.tools]);
  }
});

test("the dashboard opens a plan's history, and closes", async () => {
  const fixture = await createE2eFixture();
  const terminal = await openReview(fixture);
  await typeInTextBox(terminal, "n", "Too cold");
  terminal.press("enter");
  await terminal.waitForText("Done.");

  terminal.submit("/plan dashboard");
  await terminal.waitForText("q close");
  terminal.press("enter");
  await terminal.waitForText("Reason: Too cold");
  terminal.press("q");

  await terminal.waitForTextGone("q close");
});

test("a comment of a closed review stays pending until the model has answered a message", async () => {
  const terminal = await openReview(await createE2eFixture());
  await typeInTextBox(terminal, "c", "Keep it short");
  terminal.press("enter");
  await terminal.waitForText(REVIEW_HINT);
  const reopen = async (message?: string) => {
    await terminal.pressUntil("q", () => !terminal.hasText(REVIEW_HINT));
    terminal.press("ctrl+u");
    if (message) terminal.submit(message);
    await terminal.waitForText(message ? "Done." : "/plan review reopens");
    terminal.submit("/plan review");
    await terminal.waitForText(REVIEW_HINT);
  };

  await reopen();
  expect(terminal.screen).toContain("1 comment to send");
  await reopen("What do you make of it?");
  expect(terminal.screen).toContain("sent: Keep it short");
  expect(terminal.screen).not.toContain("to send");
});
