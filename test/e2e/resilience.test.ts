import { cpSync } from "node:fs";
import path from "node:path";
import { expect, inject, test } from "vitest";
import { createTestDirectory } from "../support/cleanup.ts";
import { createE2eFixture, type E2eFixture } from "../support/e2e-fixture.ts";
import type { Terminal } from "../support/terminal.ts";
import { createCompanionExtension } from "./companion-extensions.ts";
import { callSubmitPlan, callWrite, TASK } from "./model-script.ts";
import { openReview, REVIEW_HINT } from "./review-helpers.ts";

async function approveInPlainConfirm({ pi, model, project }: E2eFixture) {
  const terminal = await pi.terminal({ rows: 50 });
  model.script(callWrite("early.txt"), callSubmitPlan(), callWrite());
  terminal.submit(`/plan ${TASK}`);

  await terminal.waitForText(/could not be rendered.*Approve v1.*Nobody may wave back/s);
  expect(terminal.screen).toContain("plan · read-only");
  await terminal.pressUntil("enter", "Done.");
  return project.listFiles();
}

test("if the UI fails to load, the gate holds and the review falls back to a plain confirm", async () => {
  const copy = createTestDirectory();
  cpSync(path.dirname(inject("extension")), copy.path, { recursive: true });
  for (const file of copy.listFiles()) if (file.includes("adapter-")) copy.write(file, "half a download {");
  const fixture = await createE2eFixture({ loadPlan: false, extensions: [copy.resolve("index.ts")] });

  expect(await approveInPlainConfirm(fixture)).toEqual(["hello.txt"]);
});

test("if the UI throws while rendering, the gate holds and the review falls back to a plain confirm", async () => {
  const brokenTheme = createCompanionExtension(`
    pi.on("session_start", (_, { ui }) => {
      const { prototype } = ui.theme.constructor;
      const { fg } = prototype;
      prototype.fg = function (colour, text) {
        if (/\\bapprove$/.test(text)) throw new Error("No such colour");
        return fg.call(this, colour, text);
      };
    });`);

  expect(await approveInPlainConfirm(await createE2eFixture({ extensions: [brokenTheme] }))).toEqual(["hello.txt"]);
});

/** Sends SIGTERM, and returns Pi's leftover state. */
async function terminate(terminal: Terminal, { tmp }: E2eFixture) {
  const { stderr } = await terminal.kill("SIGTERM");
  await new Promise<void>((drawn) => terminal.emulator.write("", drawn));
  const files = tmp.listFiles().filter((file) => file.startsWith("pi-plan"));
  return { stderr, files, screen: terminal.emulator.buffer.active.type };
}

const NOTHING_LEFT = { stderr: "", files: [], screen: "normal" };

test("SIGTERM with the review open exits Pi cleanly, and approves nothing", { tags: "posix" }, async () => {
  const fixture = await createE2eFixture();
  const terminal = await openReview(fixture, { flags: "--auto-submit" });

  expect(await terminate(terminal, fixture)).toEqual(NOTHING_LEFT);
  expect((await fixture.pi.rpc("-c")).status).toContain("read-only");
});

test("SIGTERM with the editor open also terminates the editor", { tags: "posix" }, async () => {
  const bin = createTestDirectory();
  const editor = bin.write("editor", `#!/bin/sh\ntouch "${bin.resolve("opened")}"\nexec sleep 120`);
  const fixture = await createE2eFixture({ env: { EDITOR: editor } });
  const terminal = await openReview(fixture);
  await terminal.pressUntil("e", () => bin.has("opened"));

  expect(await terminate(terminal, fixture)).toEqual(NOTHING_LEFT);
});

test("a reload with the review open closes it, and the plan can be reviewed again", async () => {
  const reloadOnKey = createCompanionExtension(`
    pi.registerCommand("restart", { handler: (_, ctx) => ctx.reload() });
    pi.on("session_start", (_, { ui }) => {
      ui.onTerminalInput((key) => {
        if (key === "\\x12") pi.sendUserMessage("/restart", { expandPromptTemplates: true });
      });
    });`);
  const fixture = await createE2eFixture({ files: { "plan.md": "# Wave" }, extensions: [reloadOnKey] });
  const terminal = await fixture.pi.terminal();
  terminal.submit("/plan --from plan.md");
  await terminal.waitForText(REVIEW_HINT);

  terminal.press("ctrl+r");
  await terminal.waitForText("Reloaded");
  await terminal.waitForText("plan · read-only");
  fixture.model.script(callWrite());
  terminal.submit("/plan review");
  await terminal.waitForText(REVIEW_HINT);

  await terminal.pressUntil("y", () => fixture.project.has("hello.txt"));
});

test("pathological Markdown below the limit does not freeze Pi", async () => {
  const plan = [
    "# Unruly",
    `${"> ".repeat(5000)}deep`,
    "*a [".repeat(50_000),
    `| a | b |\n|---|---|\n${"| one | two |\n".repeat(20_000)}`,
    "The very end.",
  ].join("\n\n");
  const terminal = await openReview(await createE2eFixture(), { plan });

  terminal.press("G");
  await terminal.waitForText("The very end.");
  await terminal.pressUntil("y", "Done.");
});
