import { expect, test } from "vitest";
import { parseSettings } from "../../../src/core/settings.ts";
import {
  computeApprovalFields,
  findReopenedSteps,
  getCheckCommands,
  getCheckErrors,
  isAutoApprovalAllowed,
} from "../../../src/core/use-cases/approval.ts";
import { computeVerdict } from "../../../src/core/verification/verdict.ts";
import { buildSession } from "../../../stories/session-builder.ts";
import { createBuildHistory, createPlanText, getStepStatuses, STEPS, withChecks } from "../state/support.ts";

const [FEED, COUNT, RING] = STEPS;
const computeFields = ({ plan, version }, settings = {}) =>
  computeApprovalFields(plan, version, { checks: [], scope: "report", ...settings }, (files) => files, "person");

test("lists the plan's checks, then the setting's, without duplicates or other code blocks", () => {
  const { version } = buildSession()
    .enter()
    .submit(withChecks(`${createPlanText(FEED)}\n\`\`\`sh\nmake clean\n\`\`\`\n`, "make lint", "make test"));
  expect(getCheckCommands(version.document, { checks: ["make test", "make docs"] })).toEqual([
    "make lint",
    "make test",
    "make docs",
  ]);
});

test("a plan without steps gets one step only if it has checks", () => {
  const session = buildSession().enter().submit("# Birds\n\nFeed them.");
  expect(computeFields(session).steps).toEqual([]);
  expect(computeFields(session, { checks: ["true"] }).steps).toMatchObject([{ text: "Birds" }]);
});

test("a file named in an approved comment stays planned after an amendment", () => {
  const plan = createPlanText(`${FEED}\n   Files: \`ibis.js\``);
  const session = buildSession().enter().submit(plan).comment("ibis", "Also update `NEWS.md`").approve();
  const { files } = computeFields(session.submit(plan.replace("Feed", "Wash")));
  expect(files.map(({ path }) => path)).toEqual(["ibis.js", "NEWS.md"]);
});

test("checked steps start as done, and a fully checked plan stays open until a step is reported", () => {
  const session = createBuildHistory(createPlanText(`[x] ${FEED}`, `[x] ${COUNT}`));
  expect([session.plan.phase, ...getStepStatuses(session)]).toEqual(["building", "done", "done"]);
  expect(session.step(2, "done").plan.phase).toBe("finished");
});

test.each([
  ["a step is prepended", ["Buy fish", FEED, COUNT, RING], ["open", "done", "failed", "open"]],
  ["the steps are reordered", [RING, COUNT, FEED], ["open", "failed", "done"]],
  ["a finished step is reworded", ["Feed the ibis twice", COUNT, RING], ["open", "failed", "open"]],
  ["a finished step is rewrapped", ["Feed the\n   ibis", COUNT], ["done", "failed"]],
  ["a finished step is duplicated", [FEED, COUNT, FEED], ["done", "failed", "open"]],
  ["a finished step gains a detail", [`${FEED}\n   - Twice`, COUNT], ["open", "failed"]],
  ["a finished step gains a file", [`${FEED}\n   Files: \`ibis.js\``, COUNT], ["open", "failed"]],
  ["the model checks a step's checkbox", [`[x] ${FEED}`, `[ ] ${COUNT}`, `[x] ${RING}`], ["done", "failed", "open"]],
])("step progress is matched by text when %s", (_, steps, expected) => {
  const session = createBuildHistory().step(1, "done").step(2, "failed");
  expect(getStepStatuses(session.submit(createPlanText(...steps)).approve())).toEqual(expected);
});

test("an amendment clears the verification", () => {
  const session = createBuildHistory(withChecks(createPlanText(FEED), "true")).step(1, "done");
  session.add({ type: "checked", results: [{ command: "true", outcome: "passed" }] });
  const { phase, build } = session.submit(withChecks(createPlanText(FEED), "false")).approve().plan;
  expect({ phase, ...build }).toMatchObject({ phase: "building", checks: ["false"], verification: undefined });
});

test("auto-submit approves an amendment only if its checks are unchanged", () => {
  const session = buildSession()
    .enter("Birds", { autoSubmit: true })
    .submit(withChecks(createPlanText(FEED), "a", "b"));
  expect(
    [false, true].map((hasPendingMessages) => isAutoApprovalAllowed(session.plan, ["a", "b"], hasPendingMessages)),
  ).toEqual([true, false]);
  const { plan } = session.approve("timer").submit(createPlanText(COUNT));
  const results = [["a", "b"], ["a"], ["b", "a"], ["a", "b", "c"], []].map((checks) =>
    isAutoApprovalAllowed(plan, checks),
  );
  expect(results).toEqual([true, false, false, false, false]);
});

test("for heading steps, a changed detail reopens the step and renumbering does not", () => {
  const formatStep = (number, title, detail) => `### Step ${number}: ${title}\n\n#### ${number}.1 How\n\n${detail}\n\n`;
  const plan = (...parts) => `# Birds\n\n## Steps\n\n${parts.join("")}## Risks\n\n${parts.length}\n`;
  const session = createBuildHistory(
    plan(formatStep(1, FEED, "Once."), formatStep(2, COUNT, "By eye."), formatStep(3, RING, "Left leg.")),
  );
  session.step(1, "done").step(3, "done");
  session.submit(
    plan(
      formatStep(1, "Buy fish", "Eel."),
      formatStep(2, FEED, "Twice."),
      formatStep(3, COUNT, "By eye."),
      formatStep(4, RING, "Left leg."),
    ),
  );

  expect(findReopenedSteps(session.version.document, session.plan)).toEqual([
    { number: 1, text: FEED, reworded: false },
  ]);
  expect(getStepStatuses(session.approve())).toEqual(["open", "open", "open", "done"]);
});

test("the checks setting is parsed like a verify block", () => {
  const { document } = buildSession().enter().submit(createPlanText(FEED)).version;
  const settings = { checks: ["cd api\nmake test", "make lint || true"] };
  expect(getCheckCommands(document, settings)).toEqual(["cd api; make test"]);
  expect(getCheckErrors(document, settings)).toMatchObject([{ command: "make lint || true" }]);
});

const VALID_PLAN = withChecks(createPlanText(FEED), "npm test");

test.for([
  ["a verify block", withChecks(VALID_PLAN, "npm run lint || true"), {}, "npm run lint || true"],
  ["an entry of plan.checks", VALID_PLAN, { checks: ["npm run lint &"] }, "npm run lint &"],
  ["the type of plan.checks", VALID_PLAN, { checks: "npm run lint" }, "plan.checks"],
  ["the type of plan", VALID_PLAN, ["npm run lint"], "plan"],
])("an error in %s prevents verification until the user approves a fix", ([, text, section, command]) => {
  const session = buildSession().enter("Birds", { autoSubmit: true }).submit(text);
  const approveAndPass = (settings) => {
    const approval = { type: "approved", version: session.version.number, by: "person", fresh: false };
    const findings = {
      withoutWork: { outcome: "failed", check: "npm test" },
      earlierTests: { outcome: "passed" },
      earlierFiles: [],
      amongCode: [],
    };
    session.add({ ...approval, ...computeFields(session, settings) }).step(1, "done");
    session.add({ type: "checked", results: [{ command: "npm test", outcome: "passed" }], findings });
    return computeVerdict(session.plan.build);
  };

  expect(approveAndPass(parseSettings(section).settings)).toEqual({
    name: "not verified",
    reason: `the check ${command} is invalid, so its block did not run`,
  });
  session.submit(`${VALID_PLAN}\nFixed.\n`);
  expect(isAutoApprovalAllowed(session.plan, ["npm test"], false)).toBe(false);
  expect(approveAndPass({}).name).toBe("verified");
});

test("the timer approves only `(new)` tests, and retains the entries that a person approved", () => {
  const declare = (entries: string): string => createPlanText(`${FEED}\n   Tests: ${entries}`);
  const getNames = ({ plan }) => plan.build.declarations.tests.map(({ name }) => name);
  const original = declare("`a` (new), `b` (changed), `c` (removed)");
  expect(getNames(buildSession().enter().submit(original).approve("timer"))).toEqual(["a"]);
  const session = buildSession().enter().submit(original).approve();
  expect(getNames(session)).toEqual(["a", "b", "c"]);
  session.submit(declare("`b` (changed), `c` (changed), `d` (new)")).approve("timer");
  expect(getNames(session)).toEqual(["b", "d"]);
  expect(session.submit(declare("unchanged")).approve("timer").plan.build?.declarations).toBeUndefined();
});
