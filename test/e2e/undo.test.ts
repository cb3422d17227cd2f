import { expect, test } from "vitest";
import { callTool, createE2eFixture } from "../support/e2e-fixture.ts";
import {
  callStepDone,
  callWriteFile,
  commitAll,
  confirmRestore,
  createPlanText,
  readProjectContents,
  runBuild,
  runCommand,
  runGit,
  startBuild,
} from "./build-helpers.ts";
import { createCompanionExtension, createSessionCommandsExtension } from "./companion-extensions.ts";
import { callBash, createDeferredReply } from "./model-script.ts";

const PLAN = createPlanText("Feed the ibis in `ibis.txt`", "Count `herons.txt`", "Ring `egrets.txt`");
const EACH_STEP = ["ibis", "herons", "egrets"].map((bird, index) => [
  callWriteFile(`${bird}.txt`, "new\n"),
  callStepDone(index + 1),
]);

test("a finished build is diffed, undone by step and in full, and redone, without changing git's state", async () => {
  const fixture = await createE2eFixture({
    files: { "ibis.txt": "old\r\n", "gone.txt": "gone\n", ".gitignore": "*.env\n" },
  });
  const { model, project } = fixture;
  commitAll(project);
  project.write("ibis.txt", "old\r\nmy line\r\n");
  project.write("local.env", "COLOUR=grey");
  const atApproval = readProjectContents(project);
  const commit = "git add -A && git -c user.name=A -c user.email=a@example.com commit -m Birds";
  const rpc = await runBuild(
    fixture,
    PLAN,
    [
      callWriteFile("ibis.txt", "fed\n"),
      callStepDone(1),
      callWriteFile("local.env", "COLOUR=white"),
      callWriteFile("new.env", ""),
      callBash("rm gone.txt"),
      callStepDone(2),
    ],
    [callBash(`echo ringed > egrets.txt && ${commit}`), callStepDone(3)],
  );
  const [atFinish, repository] = [
    readProjectContents(project),
    runGit(project, "log", "--raw") + runGit(project, "ls-files", "-s"),
  ];
  expect(await runCommand(rpc, "/plan diff")).toMatch(/\+ringed.*-gone.*-my line.*\+COLOUR=white/s);

  await rpc.prompt("/plan undo 2");
  (await rpc.waitForConfirm()).answer(false);
  const { question } = await confirmRestore(rpc, "/plan undo 2");
  expect(question).toMatch(/gone\.txt.*local\.env.*Delete.*egrets\.txt.*new\.env.*Steps 2, 3.*made commits/s);
  expect(readProjectContents(project)).toEqual({ ...atApproval, "ibis.txt": "fed\n" });
  expect(rpc.status).toContain("1/3");
  await rpc.runPrompt("What happened?");
  expect(model.context).toContain("Files that those changes created were deleted. These steps are open again: 2, 3");

  await rpc.runPrompt("/plan Something else");
  await rpc.prompt("/plan exit");
  await confirmRestore(rpc, "/plan undo");
  expect(readProjectContents(project)).toEqual(atApproval);
  expect(await runCommand(rpc, "/plan undo")).toContain("nothing to undo");
  expect(await runCommand(rpc, "/plan diff")).toBe("No file changed.");

  await confirmRestore(rpc, "/plan redo");
  await confirmRestore(rpc, "/plan redo");
  expect(await runCommand(rpc, "/plan redo")).toContain("no undo to redo");
  expect(readProjectContents(project)).toEqual(atFinish);
  expect(runGit(project, "log", "--raw") + runGit(project, "ls-files", "-s")).toBe(repository);
});

test("an undone step's file is not reported as deleted if an earlier step created it, and a full undo gives a hint", async () => {
  const fixture = await createE2eFixture();
  const steps = ["hay", "fish", "eel"].flatMap((food, index) => [
    callWriteFile("food.txt", food),
    callStepDone(index + 1),
  ]);
  const rpc = await runBuild(fixture, PLAN, steps);

  await confirmRestore(rpc, "/plan undo 2");
  expect(rpc.notices.at(-1)).not.toContain("/plan resume");
  await rpc.runPrompt("What happened?");
  expect(fixture.model.context).toContain(
    "undid the build's changes in these files: food.txt. These steps are open again: 2, 3",
  );

  await confirmRestore(rpc, "/plan undo");
  expect(rpc.notices.at(-1)).toBe(
    "1 file deleted. Run /plan redo to reverse this undo. Run /plan resume to build the plan again.",
  );
});

test("outside git, an undo keeps the user's changes from a dialog, a chat, after a crash and during its confirm", async () => {
  const fixture = await createE2eFixture({ settings: { plan: { scope: "ask" } } });
  const { pi, model, project } = fixture;
  const mine = ["scope", "question", "chat", "crash", "confirm"].map((moment) => `${moment}.txt`);
  const change = (moment: string) => project.write(`${moment}.txt`, "mine");
  const ask = callTool("plan_ask", { questions: [{ question: "Which?", options: [{ label: "A" }, { label: "B" }] }] });
  const { rpc: first } = await startBuild(fixture, PLAN, [
    callBash(`tee ${mine.join(" ")} <<< built`),
    callWriteFile("extra.txt", ""),
    ask,
  ]);
  first.answersQuestions = true;

  const consent = await first.waitForConfirm();
  change("scope");
  await first.prompt("/plan status");
  consent.answer(true);
  await first.waitUntil("the question", () => first.getUiRequests("select").length);
  change("question");
  await first.prompt("/plan diff");
  await first.answerDialog("select", "A");
  await first.waitUntilSettled();
  model.script(() => change("chat") && "It goes well.");
  await first.runPrompt("How is it going?");

  const thinking = createDeferredReply();
  model.script(callWriteFile("ibis.txt", "half"), thinking.turn);
  await first.prompt("/plan resume");
  await first.waitUntil("the next request", thinking.wasRequested);
  expect(await runCommand(first, "/plan undo")).toContain("Stop it, then run /plan undo again");
  await first.prompt("/plan status");
  await first.kill();
  change("crash");

  const { question, report } = await confirmRestore(await pi.rpc("-c"), "/plan undo 1", () => change("confirm"));
  expect(question).toMatch(/ibis\.txt.*\nSkip:.*chat.*crash.*question.*scope/s);
  expect(report).toContain("confirm.txt");
  expect(readProjectContents(project)).toEqual(Object.fromEntries(mine.map((file) => [file, "mine"])));
});

test("an interrupted undo can be reverted or finished", async () => {
  const crash = createCompanionExtension(`
    const fs = await import("node:fs");
    fs.watch(".", () => fs.readFileSync("100.txt", "utf8") === "old" && process.kill(process.pid, "SIGKILL"));`);
  const files = Object.fromEntries(Array.from({ length: 10 }, (_, index) => [`${100 + index}.txt`, "old"]));
  const fixture = await createE2eFixture({ files });
  const { pi, project } = fixture;
  const texts = () => new Set(Object.values(readProjectContents(project)));
  await (
    await runBuild(fixture, PLAN, [callBash("for f in *.txt; do printf new > $f; done"), callStepDone(1)])
  ).close();
  async function crashInUndo() {
    const rpc = await pi.rpc("-c", "-e", crash);
    await rpc.prompt("/plan undo 1");
    (await rpc.waitForConfirm()).answer(true);
    await rpc.exited;
    expect([...texts()]).toEqual(expect.arrayContaining(["old", "new"]));
    return pi.rpc("-c");
  }

  const rpc = await crashInUndo();
  await confirmRestore(rpc, "/plan redo");
  expect(texts()).toEqual(new Set(["new"]));
  expect(rpc.status).toContain("1/3");
  await rpc.close();

  await confirmRestore(await crashInUndo(), "/plan undo 1");
  expect(readProjectContents(project)).toEqual(files);
});

test("a command's changes belong to the build until Pi crashes, and are unsure afterwards", async () => {
  const fixture = await createE2eFixture({ files: { "notes.txt": "draft\n" } });
  const { pi, project, home } = fixture;
  const script = home.write("work.sh", "touch ibis.txt; touch ../running; until [ -e ../over ]; do sleep 0.05; done");
  const { rpc: first } = await startBuild(
    fixture,
    createPlanText("Feed them\n   Files: `ibis.txt`, `herons.txt`"),
    callBash(`sh ${script}`),
  );
  await first.waitUntil("the command", () => project.has("../running"));
  await first.kill();
  const isCrashRecord = (file: string) => file.endsWith(".died") && fixture.agent.read(file) !== "";
  await expect.poll(() => fixture.agent.listFiles().some(isCrashRecord)).toBe(true);
  project.write("../over", "");

  const { question } = await confirmRestore(await restartLater(), "/plan undo");
  expect(question).toMatch(/Delete:\n {2}ibis\.txt.*\nSkip:\n {2}herons\.txt \(may not be[^\n]*$/);
  expect(project.listFiles()).toEqual(["herons.txt", "notes.txt"]);

  async function restartLater() {
    // Starting another Pi delays these edits past the crash, even with coarse file timestamps.
    await (await pi.rpc()).close();
    for (const file of ["herons.txt", "notes.txt"]) project.write(file, "mine\n");
    return pi.rpc(
      "--session",
      fixture.agent.resolve(fixture.agent.listFiles().find((file) => file.endsWith(".jsonl")) ?? ""),
    );
  }
});

test("tree navigation restores nothing automatically, and its hint or its dialog restores the files", async () => {
  const fixture = await createE2eFixture({ extensions: [createSessionCommandsExtension()] });
  const { project } = fixture;
  const rpc = await runBuild(fixture, PLAN, ...EACH_STEP);
  project.write("mine.txt", "mine");

  expect(await runCommand(rpc, "/goto toolResult 3")).toMatch(
    /egrets\.txt, herons\.txt.*\/plan undo 2 to restore them/,
  );
  (await rpc.waitForConfirm()).answer(false);
  expect(project.listFiles()).toHaveLength(4);
  await confirmRestore(rpc, "/plan undo 2");
  expect(project.listFiles()).toEqual(["ibis.txt", "mine.txt"]);
  expect(rpc.status).toContain("1/3");

  expect(await runCommand(rpc, "/goto assistant 1")).toMatch(/ibis\.txt.*\/plan undo to restore them/);
  (await rpc.waitForConfirm()).answer(true);
  await rpc.waitUntil("the files to be put back", () => rpc.notices.at(-1)?.includes("1 file deleted"));
  expect(project.listFiles()).toEqual(["mine.txt"]);
  expect(rpc.status).toContain("read-only");
});

test("with snapshots disabled, the change report and the file list remain, and other commands give the reason", async () => {
  const fixture = await createE2eFixture({ settings: { plan: { checkpoints: false } } });
  const { model, project, agent } = fixture;
  const research = createDeferredReply();
  model.script(research.turn);
  const starting = startBuild(fixture, PLAN, [
    callBash("seq 777770 777779 > ibis.txt"),
    callStepDone(1),
    callStepDone(2),
    callStepDone(3),
  ]);
  await expect
    .poll(() => agent.listFiles().some((file) => file.endsWith(".jsonl") && agent.read(file).includes('"began"')), {
      timeout: 30_000,
    })
    .toBe(true);
  project.write("mine.txt", "mine");
  research.resolve(callBash("ls"));
  const { rpc, review } = await starting;
  await rpc.waitUntilSettled();

  expect(review).toMatch(/Changed since planning began: mine\.txt/);
  expect(rpc.notices.at(-1)).toMatch(/1 file changed.*ibis\.txt/s);
  expect(rpc.notices.at(-1)).not.toMatch(/\+10|\/plan undo/);
  for (const command of ["/plan diff", "/plan undo"])
    expect(await runCommand(rpc, command)).toContain("plan.checkpoints is false");
  expect(project.listFiles()).toEqual(["ibis.txt", "mine.txt"]);
});
