// The build's scenes. Step 2 has a deliberate bug for the check, and step 3 an undeclared test change for the trials.
import { PlanDocument } from "../src/core/document/document.ts";
import { callTool, type ToolCall } from "../test/support/model-server.ts";
import { callWriteParser, type Scene, UNITS } from "./scenes.ts";

/** Reads a file of the project. */
export type ReadFile = (path: string) => string;

export const findExpiredStatus = (plan: string): string => /answer `(\d{3}[^`]*)`/.exec(plan)?.[1] ?? "410 Gone";

export const callPlanStep = (step: number, status: string, note?: string): ToolCall =>
  callTool("plan_step", { step, status, note });

/** Omits edits that are already applied, because a step may have been interrupted. */
function createEditCalls(read: ReadFile, path: string, ...pairs: [string, string][]): ToolCall[] {
  const text = read(path);
  const edits = pairs
    .filter(([oldText, newText]) => text.includes(oldText) && !text.includes(newText))
    .map(([oldText, newText]) => ({ oldText, newText }));
  return edits.length > 0 ? [callTool("edit", { path, edits })] : [];
}

/** Returns scenes keyed by a substring of their step, because the user may have added, removed or moved steps. */
function createStepScenes(plan: string, read: ReadFile): Record<string, Scene> {
  const status = Number.parseInt(findExpiredStatus(plan), 10);
  return {
    "Parse durations": [
      "The plan is approved, so the same write now goes through.",
      callWriteParser(/\bseconds\b/.test(plan) ? `s: 1, ${UNITS}` : UNITS),
    ],
    deadline: [
      "Next, each link gets its deadline.",
      ...createEditCalls(
        read,
        "src/links.js",
        ["createLinks()", "createLinks(now = Date.now)"],
        ["add(url)", "add(url, lifetime = Infinity)"],
        ["{ url }", "{ url, expiresAt: now() + lifetime }"],
        ["get(code),\n  };", "get(code),\n    hasExpired: (link) => now() > link.expiresAt,\n  };"],
      ),
    ],
    "Enforce it": [
      "Now the routes enforce it, with the declared test. An older test used `ttl` as an unknown field, so I will change it.",
      ...createEditCalls(
        read,
        "src/routes.js",
        ["export function", 'import { parseDuration } from "./duration.js";\n\nexport function'],
        [
          "    return { status: 201, code: links.add(body.url) };",
          `    const lifetime = body.ttl === undefined ? Infinity : parseDuration(body.ttl);
    if (lifetime === undefined) return { status: 400 };
    return { status: 201, code: links.add(body.url, lifetime) };`,
        ],
        [
          "  return { status: 302",
          `  if (links.hasExpired(link)) return { status: ${status} };\n  return { status: 302`,
        ],
      ),
      ...createEditCalls(read, "test/routes.test.js", [
        '{ url, ttl: "soon" }).status, 201);',
        `{ url, note: "soon" }).status, 201);
});

test("an invalid ttl is refused", () => {
  assert.equal(post(createLinks(), { url, ttl: "soon" }).status, 400);`,
      ]),
    ],
    "Document it": [
      "That leaves the README. I believe that I am done, but pi-plan will run the plan's check.",
      ...createEditCalls(
        read,
        "README.md",
        ['"…" }`', '"…" }` and an optional `ttl`, such as `"15m"`'],
        ["to the link", `to the link, or \`${status}\` once it has expired`],
      ),
    ],
  };
}

export function createStepScene(plan: string, step: number, read: ReadFile): Scene {
  const text = new PlanDocument(plan).steps[step - 1]?.text ?? "";
  const scene = Object.entries(createStepScenes(plan, read)).find(([substring]) => text.includes(substring))?.[1];
  if (!scene) return [`Step ${step} is not in my script.`, callPlanStep(step, "skipped", "A script cannot do this")];
  const [line, ...calls] = scene;
  return [line, ...calls, callPlanStep(step, "done")];
}

export const getLastStepNumber = (plan: string): number => Math.max(1, new PlanDocument(plan).steps.length);

/** Returns the scene that fixes the deliberate bug, or `undefined` if it is already fixed. */
export function createFixScene(plan: string, read: ReadFile): Scene | undefined {
  const [fix] = createEditCalls(read, "src/links.js", ["now() > link", "now() >= link"]);
  const line = "The check caught a bug in my code: a link still redirects at the very moment that its time is up.";
  return fix && [line, fix, callPlanStep(getLastStepNumber(plan), "done")];
}
