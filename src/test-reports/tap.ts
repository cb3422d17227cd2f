import { Parser, type Result } from "tap-parser";
import type { RunnerAdapter, RunnerReport } from "../core/verification/test-reports/runner-adapter.ts";
import type { LoadFailure, TestResult } from "../core/verification/test-reports/test-report.ts";

type TapEvents = ReturnType<typeof Parser.parse>;

const VERSION_LINE = /^TAP version \d+$/m;
const PLAN_LINE = /^1\.\.\d+( *#.*)?$/m;

/** Splits `output` into TAP documents. A document requires a version line or a plan. */
function splitDocuments(output: string): string[] {
  const documents: string[] = [];
  let current = { text: "", hasPlan: false, hasTests: false };
  for (const line of output.split("\n")) {
    if (line.startsWith("ok  \t")) continue; // A package summary of go test.
    const isPlan = PLAN_LINE.test(line);
    if (VERSION_LINE.test(line) || (isPlan && current.hasPlan) || (current.hasTests && /^(not )?ok 1\b/.test(line))) {
      documents.push(current.text);
      current = { text: "", hasPlan: false, hasTests: false };
    }
    current.text += `${line}\n`;
    current.hasPlan ||= isPlan;
    current.hasTests ||= /^(not )?ok\b/.test(line);
  }
  return [...documents, current.text].filter((text) => VERSION_LINE.test(text) || PLAN_LINE.test(text));
}

function collectResults(events: TapEvents): TestResult[] {
  const results: TestResult[] = [];
  let children: TestResult[] = [];
  for (const [type, data] of events) {
    if (type === "child") children = collectResults(data);
    if (type !== "assert") continue;
    const { ok, skip, todo, diag, id, name: description }: Result = data;
    const name = description || `test ${id}`;
    const status = todo ? "expected-failure" : !ok ? "failed" : skip ? "skipped" : "passed";
    for (const child of children) results.push({ ...child, suites: [name, ...child.suites] });
    const message = diag ? String(diag.message ?? diag.error ?? JSON.stringify(diag)) : undefined;
    if (!children.length || (status !== "passed" && !children.some((child) => child.status === status)))
      results.push({ file: undefined, suites: [], name, status, message });
    children = [];
  }
  return results;
}

/** tape prints each test's name as a comment, then one line for each assertion, with no dash after the number. */
const isTapeDocument = (text: string): boolean =>
  /^TAP version 13\n# (?!Subtest)/.test(text) && !/^(?:(?:not )?ok \d+ - |# duration_ms )/m.test(text);

function parseTapeResults(text: string): TestResult[] {
  const [, ...sections] = (text.split(PLAN_LINE)[0] ?? "").split(/^# /m);
  return sections.map((section, index) => {
    const [, directive, name = ""] = /^(?:(SKIP|TODO) )?(.*)/.exec(section) ?? [];
    // An uncaught exception ends the process before it prints the plan.
    const hasCrashed = index === sections.length - 1 && !PLAN_LINE.test(text);
    const outcome = hasCrashed || /^not ok (?!.*# TODO)/m.test(section) ? "failed" : "passed";
    const status = directive === "SKIP" ? "skipped" : directive === "TODO" ? "expected-failure" : outcome;
    return { file: undefined, suites: [], name, status, message: section.replace(/.*/, "") };
  });
}

function parseDocument(text: string): RunnerReport {
  const events = Parser.parse(text);
  const loadFailures = events.flatMap(([type, reason]): LoadFailure[] =>
    type === "bailout" ? [{ message: `Bail out! ${reason}` }] : [],
  );
  const emittedBy = /^# duration_ms \d/m.test(text) ? "node:test" : undefined;
  const results = isTapeDocument(text) ? parseTapeResults(text) : collectResults(events);
  return { results, loadFailures, emittedBy };
}

export const tapAdapter: RunnerAdapter = {
  name: "TAP",
  id: "tap",
  isGenericFormat: true,
  parseOutput: (output) => splitDocuments(output).map(parseDocument),
};
