// CI must not pass on a build that is not verified.
import { expect, test } from "vitest";
import { createE2eFixture } from "../support/e2e-fixture.ts";
import { callStepDone, callWriteFile, commitAll, createPlanText, runGit, withChecks } from "./build-helpers.ts";
import { callBash } from "./model-script.ts";

const BUILD = "/plan --build plan.md";
const PLAN = withChecks(createPlanText("Add a"), "test -f a.txt");
/** Without trials the best exit status is 3, whether or not the machine has a sandbox. */
const NO_TRIALS = { plan: { trialSeconds: 0, sandbox: "off" } };

async function createRepository(files: Record<string, string>) {
  const fixture = await createE2eFixture({ files, settings: NO_TRIALS });
  commitAll(fixture.project);
  return fixture;
}

test.for([
  [withChecks(PLAN, "npm test || true"), {}, "npm test || true hides a failure"],
  [PLAN, { checks: ["echo 'open"] }, "does not parse"],
  [PLAN, { checks: "npm test" }, "plan.checks must be a list"],
] as const)("--build refuses an invalid check before any request (%#)", async ([text, plan, expectedError]) => {
  const { pi, model } = await createE2eFixture({ files: { "plan.md": text }, settings: { plan } });
  expect(await pi.print(BUILD)).toMatchObject({ code: 2, stderr: expect.stringContaining(expectedError) });
  expect(model.requests).toEqual([]);
});

test("--build, resume and check refuse a project whose plan settings Pi skipped", async () => {
  const settings = `\ufeff${JSON.stringify({ plan: { checks: ["test -f b.txt"] } })}`;
  const { pi, model, project } = await createRepository({ "plan.md": PLAN, ".pi/settings.json": settings });
  const refusal = { code: 2, stderr: expect.stringContaining("--approve") };
  expect(await pi.print(BUILD)).toMatchObject(refusal);

  model.script([callWriteFile("a.txt", ""), callStepDone(1)]);
  expect(await pi.print(BUILD, "--approve")).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("b.txt failed"),
  });
  expect(await pi.print("/plan resume", "-c")).toMatchObject(refusal);
  expect(await pi.json("/plan check", "-c")).toMatchObject(refusal);

  project.write(".pi/settings.json", settings.slice(0, -1));
  expect(await pi.print(BUILD, "--approve")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("not valid JSON"),
  });
  project.write(".pi/settings.json", JSON.stringify({ theme: "light" }));
  expect((await pi.print("/plan check", "-c")).code).toBe(1);
});

test("resume and check exit with the status of the verdict", async () => {
  const { pi, model, project } = await createRepository({ "plan.md": PLAN });
  expect((await pi.print("/plan resume")).code).toBe(1);
  expect((await pi.print("/plan check")).code).toBe(1);
  await pi.print(BUILD);

  model.script([callWriteFile("b.txt", ""), callStepDone(1)]);
  expect((await pi.json("/plan resume", "-c")).code).toBe(1);
  expect((await pi.print("/plan check", "-c")).code).toBe(1);
  project.write("a.txt", "");
  expect((await pi.json("/plan check", "-c")).code).toBe(3);
  expect((await pi.print("/plan check", "-c", "--plan")).code).toBe(2);
});

test("a log file and checked checkboxes in the plan's file are not implementation changes", async () => {
  const plan = withChecks(createPlanText("[ ] Add a"), "true");
  const { pi, model } = await createRepository({ "plan.md": plan, "run.sh": "date > run.log\n" });
  model.script([callBash("sh run.sh"), callWriteFile("plan.md", plan.replace("[ ]", "[x]")), callStepDone(1)]);
  expect(await pi.print(BUILD)).toMatchObject({ code: 1, stdout: expect.stringContaining("no change is attributed") });
});

test("the summary names the new files that git ignores, and no others", async () => {
  const { pi, model } = await createRepository({ "plan.md": PLAN, ".gitignore": "lib/\n" });
  model.script([callWriteFile("a.txt", ""), callWriteFile("lib/price.js", ""), callStepDone(1)]);
  expect((await pi.print(BUILD)).stdout).toContain("New but ignored by git: lib/price.js\n");
});

const EDIT = "echo new > ../topic/a.txt";
const COMMIT = "git -c user.name=A -c user.email=a@example.com commit -qam Edit";

test.for([
  ["a write", [callWriteFile("../topic/a.txt", "new\n")], 3, "Checks passed"],
  ["a command", [callBash(EDIT)], 3, "Checks passed"],
  ["a commit", [callBash(`${EDIT} && cd ../topic && ${COMMIT}`)], 3, "Checks passed"],
  ["a new worktree", [callBash('W=../new; git worktree add -q $W && echo new > "$W/a.txt"')], 3, "Checks passed"],
  [
    "a nested worktree",
    [callBash("git worktree add -q .trees/new && echo new > .trees/new/a.txt")],
    3,
    "Checks passed",
  ],
  [
    "two worktrees",
    [callWriteFile("a.txt", "new\n"), callBash("cd ../topic && echo broken > a.txt")],
    1,
    "more than one worktree",
  ],
  ["the project only", [callWriteFile("a.txt", "new\n"), callBash("cd ../topic && sh -c true")], 3, "Checks passed"],
] as const)("checks run where the work is: %s", async ([, calls, code, expectedOutput]) => {
  const plan = withChecks(createPlanText("Change a"), "grep -q new a.txt");
  const { pi, model, project } = await createRepository({
    "plan.md": plan,
    "a.txt": "old\n",
    ".gitignore": ".trees\n",
  });
  runGit(project, "worktree", "add", "../topic");
  project.write("../topic/notes.txt", "Untracked before the build\n");
  model.script([...calls, callStepDone(1)]);
  expect(await pi.print(BUILD)).toMatchObject({ code, stdout: expect.stringContaining(expectedOutput) });
});
