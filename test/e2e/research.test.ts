import { expect, test } from "vitest";
import { callTool, createE2eFixture, type E2eFixture } from "../support/e2e-fixture.ts";
import { createProviderError, createUsageChunk, type ModelRequest, type Reply } from "../support/model-server.ts";
import type { Rpc } from "../support/rpc.ts";
import { createCompanionExtension } from "./companion-extensions.ts";
import { callBash, callSubmitPlan, callWrite, createDeferredReply, TASK } from "./model-script.ts";

const FILES = { files: { "README.md": "The ibis nests here.\n" } };
const callResearch = (...questions: string[]) => callTool("plan_research", { questions });
const read = callTool("read", { path: "README.md" });
const findResearchResult = (rpc: Rpc) => rpc.results.findLast(({ tool }) => tool === "plan_research");

const isSubagent = ({ tools }: ModelRequest) => !tools.some(({ name }) => name === "submit_plan");
const getQuestion = ({ messages }: ModelRequest) => messages.filter(({ role }) => role === "user")[1]?.text ?? "";
const getTurnIndex = ({ messages }: ModelRequest) => messages.filter(({ role }) => role === "assistant").length;

/** Scripts `opening` for the planner. Subagent requests arrive in any order, so `respond` answers by content. */
function scriptResearch(
  { model }: E2eFixture,
  opening: Reply,
  respond: (request: ModelRequest) => Reply | Promise<Reply>,
) {
  const turn = (request: ModelRequest) => (isSubagent(request) ? respond(request) : "Done.");
  model.script(opening, ...Array.from({ length: 100 }, () => turn));
  return () => model.requests.filter(isSubagent);
}

test("a subagent reads in its own context, writes nothing, and returns only its findings", async () => {
  const fixture = await createE2eFixture(FILES);
  const rpc = await fixture.pi.rpc();
  const attempts = [
    callWrite(),
    callBash("echo x > a.txt"),
    callBash(`node -e 'fs.writeFileSync("b.txt", "x")'`),
    callSubmitPlan(),
    read,
  ];
  const requests = scriptResearch(fixture, ["A private thought.", callResearch("What nests here?")], (request) =>
    getTurnIndex(request) === 0 ? attempts : "A wading bird.",
  );

  await rpc.runPrompt(`/plan ${TASK}`);

  const [first, second] = requests().map((request) => JSON.stringify(request.messages));
  expect(first).toContain(TASK);
  expect(first).not.toContain("A private thought.");
  expect(second).toContain("The ibis nests here.");
  expect(second).toContain("Blocked by plan mode");
  expect(findResearchResult(rpc)).toMatchObject({ isError: false, text: "## 1. What nests here?\n\nA wading bird." });
  expect(fixture.model.context).not.toContain("The ibis nests here.");
  expect(fixture.project.listFiles()).toEqual(["README.md"]);
  expect(rpc.getUiRequests("confirm")).toEqual([]);
});

test("a subagent gets read-only and user-allowed tools, but no interactive or delegating ones", async () => {
  const others = createCompanionExtension(`
    for (const name of ["web_search", "ask_choice", "subagent", "docs_lookup", "deploy"])
      pi.registerTool({ name, label: name, description: name, parameters: { type: "object", properties: {} }, execute() {} });`);
  const settings = { plan: { allowTools: ["docs_*", "subagent", "ask_*", "plan_*", "write"] } };
  const fixture = await createE2eFixture({ extensions: [others], settings });
  const rpc = await fixture.pi.rpc();
  const requests = scriptResearch(fixture, callResearch("Why?"), () => "Because.");

  await rpc.runPrompt(`/plan ${TASK}`);

  const offered = requests()[0]?.tools.map(({ name }) => name);
  expect(offered?.toSorted()).toEqual(["bash", "docs_lookup", "read", "web_search"]);
});

test("four subagents run concurrently, and a provider error in one keeps the others' findings", async () => {
  const fixture = await createE2eFixture(FILES);
  const rpc = await fixture.pi.rpc();
  const everyone = Promise.withResolvers<void>();
  const requests = scriptResearch(fixture, callResearch("A", "B", "C", "D"), async (request) => {
    if (requests().length === 4) everyone.resolve();
    await everyone.promise;
    if (getQuestion(request) !== "C") return `Found ${getQuestion(request)}.`;
    return getTurnIndex(request) === 0 ? ["Half of C.", read] : createProviderError("This prompt is refused.");
  });

  await rpc.runPrompt(`/plan ${TASK}`);

  expect(findResearchResult(rpc)?.isError).toBe(false);
  expect(findResearchResult(rpc)?.text).toMatch(
    /Found A.*Found B.*failed.*This prompt is refused.*Half of C.*Found D/s,
  );
});

test("a transient provider error is retried according to Pi's settings", async () => {
  const fixture = await createE2eFixture({ ...FILES, settings: { retry: { baseDelayMs: 1 } } });
  const rpc = await fixture.pi.rpc();
  const replies = [read, createProviderError("429 rate limit"), "Found it."];
  const requests = scriptResearch(fixture, callResearch("Where?"), () => replies.shift() ?? "");

  await rpc.runPrompt(`/plan ${TASK}`);

  expect(findResearchResult(rpc)?.text).toBe("## 1. Where?\n\nFound it.");
  expect(requests()[2]?.messages).toEqual(requests()[1]?.messages);
});

test("a subagent at its turn limit is asked to report, and returns its notes if it does not", async () => {
  const fixture = await createE2eFixture(FILES);
  const rpc = await fixture.pi.rpc();
  const requests = scriptResearch(fixture, callResearch("Obedient", "Endless"), (request) => {
    const isAskedToReport = request.messages.at(-1)?.text.includes("reached the research limit");
    return isAskedToReport && getQuestion(request) === "Obedient"
      ? "All that I found."
      : [`Note ${getTurnIndex(request)}.`, read];
  });

  await rpc.runPrompt(`/plan ${TASK}`);

  expect(requests()).toHaveLength(2 * 21);
  expect(rpc.results.filter(({ tool }) => tool === "read")).toHaveLength(2 * 20);
  expect(findResearchResult(rpc)?.text).toMatch(
    /limit.*All that I found.*Endless.*limit.*Note 0.*Note 20.*read README.md/s,
  );
});

test("a subagent makes no call after the user exits plan mode", async () => {
  const fixture = await createE2eFixture(FILES);
  const rpc = await fixture.pi.rpc();
  const deferred = createDeferredReply();
  const requests = scriptResearch(fixture, callResearch("What nests here?"), deferred.turn);
  await rpc.prompt(`/plan ${TASK}`);
  await rpc.waitUntil("the helper's request", deferred.wasRequested);

  await rpc.prompt("/plan exit");
  deferred.resolve([callBash("echo x > a.txt"), read]);

  await rpc.waitUntil("the research to end", () => findResearchResult(rpc));
  expect(rpc.results.map(({ tool }) => tool)).toEqual(["plan_research"]);
  expect(findResearchResult(rpc)?.text).toContain("stopped");
  expect(requests()).toHaveLength(1);
  expect(fixture.project.listFiles()).toEqual(["README.md"]);
});

test("an approval in the same message does not let a subagent write", async () => {
  const fixture = await createE2eFixture(FILES);
  const rpc = await fixture.pi.rpc();
  scriptResearch(fixture, [callSubmitPlan(), callResearch("What nests here?")], (request) =>
    getTurnIndex(request) === 0 ? callBash("echo x > a.txt") : "Written.",
  );

  await rpc.prompt(`/plan ${TASK}`);
  (await rpc.waitForConfirm()).answer(true);
  await rpc.waitUntilSettled();

  expect(findResearchResult(rpc)).toBeDefined();
  expect(fixture.project.listFiles()).toEqual(["README.md"]);
});

test("an abort stops subagents during a request and during a command, and keeps finished results", async () => {
  const fixture = await createE2eFixture(FILES);
  const rpc = await fixture.pi.rpc();
  const replies: Record<string, Reply> = { Quick: "Found it.", Busy: callBash("tail -f README.md") };
  const requests = scriptResearch(
    fixture,
    callResearch("Quick", "Silent", "Busy"),
    (request) => replies[getQuestion(request)] ?? createDeferredReply().turn(),
  );
  await rpc.prompt(`/plan ${TASK}`);
  await rpc.waitUntil("one to finish and one to be in its command", () =>
    ['"status":"done"', "The ibis nests here."].every((part) => JSON.stringify(rpc.events).includes(part)),
  );

  await rpc.send({ type: "abort" });

  expect(findResearchResult(rpc)?.text).toMatch(/Found it.*Silent.*stopped.*Busy.*stopped/s);
  expect(requests()).toHaveLength(3);
});

test("the subagents' tokens count in Pi's usage", async () => {
  const fixture = await createE2eFixture(FILES);
  const rpc = await fixture.pi.rpc();
  scriptResearch(fixture, callResearch("A", "B"), (request) => [
    getTurnIndex(request) === 0 ? read : "Found.",
    createUsageChunk(100, 7),
  ]);

  await rpc.runPrompt(`/plan ${TASK}`);

  expect(await rpc.send({ type: "get_session_stats" })).toMatchObject({ tokens: { input: 400, output: 28 } });
});

test.for([
  ["scripted/other:low", "other", /^## 1/],
  ["scripted/missing", "main", /scripted\/missing, which is not a model that Pi knows.*scripted\/main/],
  ["openai/gpt-4o", "main", /openai\/gpt-4o, which has no credentials.*scripted\/main/],
] as const)("with researchModel %s the helpers use %s", async ([researchModel, used, said]) => {
  const fixture = await createE2eFixture({ settings: { plan: { researchModel } } });
  const rpc = await fixture.pi.rpc();
  scriptResearch(fixture, callResearch("Why?"), () => "Because.");

  await rpc.runPrompt(`/plan ${TASK}`);

  expect(fixture.model.requests.map(({ model }) => model)).toEqual(["main", used, "main"]);
  expect(findResearchResult(rpc)?.text).toMatch(said);
});

test.for([[[]], [[" "]], [["A", "B", "C", "D", "E"]]])(
  "the questions %j start no subagent",
  async ([questions = []]) => {
    const fixture = await createE2eFixture();
    const rpc = await fixture.pi.rpc();
    const requests = scriptResearch(fixture, callResearch(...questions), () => "Found.");

    await rpc.runPrompt(`/plan ${TASK}`);

    expect(findResearchResult(rpc)?.isError).toBe(true);
    expect(requests()).toEqual([]);
  },
);

test("the terminal shows each subagent's progress as text, and Esc stops them", async () => {
  const fixture = await createE2eFixture(FILES);
  const terminal = await fixture.pi.terminal({ columns: 60, rows: 30 });
  scriptResearch(fixture, callResearch("Who \x1b[8mhides?", "Quick"), (request) => {
    if (getQuestion(request) === "Quick") return "Found it.";
    return getTurnIndex(request) === 0 ? read : createDeferredReply().turn();
  });

  terminal.submit(`/plan ${TASK}`);
  await terminal.waitForText("◐ Who ␛[8mhides?");
  await terminal.waitForText("1 call · read README.md");
  await terminal.waitForText("✓ Quick");
  terminal.press("escape");

  await terminal.waitForText("stopped · 1 call");
});

test("a subagent's call that needs permission is refused without a dialog", async () => {
  const fixture = await createE2eFixture({ settings: { plan: { sandbox: "off" } } });
  const rpc = await fixture.pi.rpc();
  const requests = scriptResearch(fixture, callResearch("Do the tests pass?"), (request) =>
    getTurnIndex(request) === 0 ? callBash("npm test") : "I could not tell.",
  );

  await rpc.runPrompt(`/plan ${TASK}`);

  expect(JSON.stringify(requests()[1]?.messages)).toContain("report what you could not check");
  expect(rpc.getUiRequests("select")).toEqual([]);
});
