import { rmSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { createTestDirectory } from "../support/cleanup.ts";
import { createE2eFixture } from "../support/e2e-fixture.ts";
import { callWrite, countOccurrences, PLAN, REVISED_PLAN } from "./model-script.ts";
import { openConfirm, openReview, REVIEW_HINT } from "./review-helpers.ts";

test("the text edited in $EDITOR is approved, and the model receives the diff", { tags: "posix" }, async () => {
  const editor = createTestDirectory().write("my editor", `#!/bin/sh\ncat > "$1" <<'END'\n${REVISED_PLAN}END\n`);
  const fixture = await createE2eFixture({ env: { EDITOR: editor } });
  const terminal = await openReview(fixture);

  await terminal.pressUntil("e", "a warm greeting");
  await terminal.pressUntil("y", "Done.");

  expect(fixture.model.context).toMatch(/-1\. Write the greeting.*\+1\. Write a warm greeting/s);
  expect(fixture.tmp.listFiles().filter((file) => file.endsWith("plan.md"))).toEqual([]);
});

test("an editor that is missing, fails, empties the file or does not modify it changes nothing", {
  tags: "posix",
}, async () => {
  const bin = createTestDirectory();
  const fixture = await createE2eFixture({ env: { VISUAL: bin.resolve("editor"), EDITOR: "false" } });
  const terminal = await openReview(fixture, { columns: 200 });

  await terminal.pressUntil("e", "was not found");
  bin.write("editor", "#!/bin/sh\nexit 3");
  await terminal.pressUntil("e", "exit status 3");
  bin.write("editor", '#!/bin/sh\n: > "$1"');
  await terminal.pressUntil("ctrl+g", "The edited file is");
  bin.write("editor", "#!/bin/sh\n");
  await terminal.pressUntil("e", "No change");
  await terminal.pressUntil("y", "Done.");

  expect(fixture.model.context).not.toContain("The user edited");
});

test("without $EDITOR, Pi's built-in editor edits the plan", async () => {
  const fixture = await createE2eFixture();
  const terminal = await openReview(fixture);

  await terminal.pressUntil("e", "Edit the plan");
  terminal.submit("Or they may bow.");
  await terminal.waitForText(REVIEW_HINT);
  await terminal.pressUntil("y", "Done.");

  expect(fixture.model.context).toMatch(/^\+.*Or they may bow/m);
});

test("s saves the exact text, never overwrites another plan, and reports errors", async () => {
  const fixture = await createE2eFixture({ files: { plans: "in the way" }, settings: { plan: { plansDir: "plans" } } });
  const { project } = fixture;
  const plan = PLAN.replace("Greet the user", "../Greet/the.user");
  const terminal = await openReview(fixture, { plan, columns: 200 });

  await terminal.pressUntil("s", "Could not save");
  rmSync(project.resolve("plans"));
  await terminal.pressUntil("s", /[Ss]aved as/);
  const [first = ""] = project.listFiles();
  project.write(first, "Another plan");
  await terminal.pressUntil("s", "-2.md");

  expect(first).toMatch(/^plans\/[\d-]+-greet-the-user\.md$/);
  expect(project.listFiles().map((file) => project.read(file))).toEqual([plan, "Another plan"]);
  expect(terminal.screen).toContain(REVIEW_HINT);
});

test("--from opens a file in any encoding without a model request, and approval builds it", async () => {
  const { pi, model, project, home } = await createE2eFixture();
  writeFileSync(home.resolve("my plan.md"), `\ufeff${PLAN.replaceAll("\n", "\r\n")}`, "utf16le");
  const rpc = await pi.rpc();
  model.script(callWrite());

  await rpc.prompt('/plan --from @"~/my plan.md"');
  const confirm = await rpc.waitForConfirm();
  expect(confirm.message).toContain(PLAN);
  expect(model.requests).toEqual([]);
  confirm.answer(true);
  await rpc.waitUntilSettled();

  expect(project.listFiles()).toEqual(["hello.txt"]);
  expect(countOccurrences(model.context, PLAN)).toBe(1);
  expect(model.context).toMatch(/Research first.*wave back.*approved by the user/s);
});

test("--from reports an invalid file, and does not enable the gate", async () => {
  const files = { "blank.md": " \n", "image.png": "\0\0\x01\x02", "huge.md": "a".repeat(2 ** 20 + 1), "docs/a.md": "" };
  const rpc = await (await createE2eFixture({ files })).pi.rpc();

  for (const file of ["missing.md", "docs", "blank.md", "image.png", "huge.md"])
    await rpc.prompt(`/plan --from ${file}`);

  const problems = [/does not exist/, /is a directory/, /blank|empty/, /is binary/, /is over 1 MiB/];
  expect(rpc.notices).toEqual(problems.map((problem) => expect.stringMatching(problem)));
  expect(rpc.status).toBeUndefined();
});

test("--from during a review replaces the plan, and approving the old one has no effect", async () => {
  const fixture = await createE2eFixture({ files: { "plan.md": REVISED_PLAN } });
  const { rpc, confirm } = await openConfirm(fixture);

  await rpc.prompt("/plan --from plan.md");
  confirm.answer(true);
  await rpc.waitUntil("the old review to end", () => rpc.results.length);

  expect((await rpc.waitForConfirm()).message).toContain(REVISED_PLAN);
  expect(rpc.results).toMatchObject([{ details: { status: "stale" } }]);
  expect(rpc.status).toContain("read-only");
});

test("--from's flags apply while a plan is active", async () => {
  const rpc = await (await createE2eFixture({ files: { "plan.md": PLAN } })).pi.rpc();
  await rpc.prompt("/plan");

  await rpc.prompt("/plan --uc-steps --from plan.md");
  await rpc.prompt("/plan status");

  expect(rpc.notices.at(-1)).toMatch(/Task: Carry out the plan in plan.md.*Options: ultracode-steps/s);
});

test("a plan file that is opened and cancelled is not sent to the model", async () => {
  const { pi, model, project } = await createE2eFixture();
  project.write("wrong.md", PLAN);
  const rpc = await pi.rpc();
  await rpc.prompt("/plan --from wrong.md");
  await rpc.waitForConfirm();

  await rpc.prompt("/plan exit");
  await rpc.runPrompt("Hello");

  expect(model.context).toContain("left plan mode");
  expect(model.context).not.toContain("Nobody may wave back");
});
