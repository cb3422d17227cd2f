import { randomUUID } from "node:crypto";
import { globSync, readFileSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { createE2eFixture } from "../support/e2e-fixture.ts";
import {
  callStepDone,
  callWriteFile,
  commitAll,
  createPlanText,
  runBuild,
  runCommand,
  withChecks,
} from "./build-helpers.ts";
import { callSubmitPlan, TASK } from "./model-script.ts";

const OPTIONS = { tags: "bubblewrap" };
const PLAN = withChecks(createPlanText("Clamp the size"), "node --test");
const SOURCE = 'export function format(size) {\n  if (size >= 10) return "large";\n  return size;\n}\n';
const SURVIVOR = "size.mjs:2: the tests still pass with `>` instead of `>=`";

const createTests = (...bodies: string[]): string =>
  [
    'import assert from "node:assert";\nimport test from "node:test";\nimport { format } from "./size.mjs";',
    ...bodies.map((body, index) => `test("case ${index}", () => { ${body}; });`),
  ].join("\n");

const BASELINE_TEST = "assert.equal(format(1), 1)";
const FILES = {
  "size.mjs": "export function format(size) {\n  return size;\n}\n",
  "size.test.mjs": createTests(BASELINE_TEST),
};

const createTurn = (source = SOURCE, size = 11) => [
  callWriteFile("size.mjs", source),
  callWriteFile("size.test.mjs", createTests(BASELINE_TEST, `assert.equal(format(${size}), "large")`)),
  callStepDone(1),
];

async function createRepository(plan = {}, files = {}) {
  const started = await createE2eFixture({ files: { ...FILES, ...files }, settings: { plan } });
  commitAll(started.project);
  return started;
}

function hasProcess(marker: string): boolean {
  return globSync("/proc/[0-9]*/cmdline").some((file) => {
    try {
      return readFileSync(file, "utf8").includes(marker);
    } catch {
      return false;
    }
  });
}

const createHang = (marker: string): string =>
  `spawn("sh", ["-c", "sleep 600; : ${marker}"], { detached: true, stdio: "ignore" }); for (;;);`;

/** The first mutant drops `size > 0 ||`, and so runs `fault`. */
async function buildWithFault(fault: string) {
  const createSource = (body: string): string =>
    `import { spawn } from "node:child_process";\nfunction runFault() { ${fault} }\nexport function format(size) {\n${body}\n}\n`;
  const started = await createRepository(
    {},
    { "size.mjs": createSource("const isValid = true || runFault();\nreturn size;") },
  );
  const source = createSource('const isValid = size > 0 || runFault();\nreturn size === 11 ? "large" : size;');
  return { ...started, rpc: await runBuild(started, PLAN, createTurn(source), "Done.") };
}

test("survivors arrive after the summary, and stay in the reports until the files change", OPTIONS, async () => {
  const started = await createRepository();
  const rpc = await runBuild(started, PLAN, createTurn(), "Done.");
  const notice = await rpc.waitUntil("the survivors", () =>
    rpc.notices.find((text) => text.includes("Mutation testing")),
  );

  expect(notice).toMatch(/^• Mutation testing: 1 untested change \(1 of 1 mutant tried\)/);
  expect(rpc.notices.at(-2)).toMatch(/^✓ Verified/);
  for (const command of ["/plan status", "/plan findings"]) expect(await runCommand(rpc, command)).toContain(SURVIVOR);
  expect([started.project.read("size.mjs"), started.model.requests.length]).toEqual([SOURCE, 3]);

  started.project.write("size.mjs", `\n${SOURCE}`);
  expect(await runCommand(rpc, "/plan status")).not.toContain("Mutation testing");
});

test("the terminal shows the survivors, the diff marks them, and t asks for tests", OPTIONS, async () => {
  const { pi, model } = await createRepository();
  model.script(callSubmitPlan(PLAN), createTurn(), "Done.");
  const terminal = await pi.terminal();
  terminal.submit(`/plan ${TASK}`);
  await terminal.waitForText("y approve");
  await terminal.pressUntil("y", "Done.");
  await terminal.waitForText("◇ size.mjs:2 · the tests still pass with `>` instead of `>=`");

  terminal.press("ctrl+u");
  terminal.submit("/plan diff");
  await terminal.waitForText(/2◇\+ +if \(size >= 10\)/);
  model.script("I will add one.");
  await terminal.pressUntil("t", "I will add one.");
  expect(model.context).toContain(`Untested change: ${SURVIVOR}`);
});

test("--build waits, and needs one line if no mutant survives", OPTIONS, async () => {
  const { pi, model } = await createRepository({}, { "plan.md": PLAN });
  model.script(createTurn(SOURCE, 10), "Done.");
  const { code, stdout } = await pi.print("/plan --build plan.md");

  expect(code).toBe(0);
  expect(stdout.match(/.*mutant.*/gi)).toEqual([expect.stringMatching(/no survivors \((\d) of \1 mutants tried\)$/)]);
});

test.for([
  [{ mutationSeconds: 0.001 }, /no survivors \(5 of \d+ mutants tried\)/],
  [{ mutationSeconds: 0 }, /^(?!.*Mutation)✓ Verified/s],
])("/plan check with %j", OPTIONS, async ([settings, expected]) => {
  const source = SOURCE.replace('"large"', '["la", "rge"].join("")');
  const rpc = await runBuild(await createRepository(settings), PLAN, createTurn(source, 10), "Done.");

  expect(await runCommand(rpc, "/plan check")).toMatch(expected);
});

test("a hanging mutant counts as detected, and leaves no process", OPTIONS, async () => {
  const marker = randomUUID();
  const { rpc } = await buildWithFault(createHang(marker));
  await vi.waitUntil(() => hasProcess(marker), 60_000);
  const notice = await rpc.waitUntil("the results", () =>
    rpc.notices.find((text) => text.includes("Mutation testing")),
  );

  expect(notice).not.toMatch(/size > 0 \|\||inconclusive/);
  expect(hasProcess(marker)).toBe(false);
});

test("a mutant cannot allocate more than the memory limit", OPTIONS, async () => {
  // The pages are never written, so the mutant would survive without the limit.
  const { rpc } = await buildWithFault("return Array.from({ length: 5 }, () => new ArrayBuffer(2 ** 30));");
  const notice = await rpc.waitUntil("the results", () =>
    rpc.notices.find((text) => text.includes("Mutation testing")),
  );

  expect(notice).not.toContain("size > 0 ||");
});

test("the user's next message cancels it", OPTIONS, async () => {
  const marker = randomUUID();
  const { rpc, model } = await buildWithFault(createHang(marker));
  await vi.waitUntil(() => hasProcess(marker), 60_000);
  model.script("You are welcome.");
  await rpc.runPrompt("Thanks");
  await vi.waitUntil(() => !hasProcess(marker), 60_000);

  expect(await runCommand(rpc, "/plan status")).not.toContain("Mutation testing");
});
