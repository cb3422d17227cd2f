import { XMLParser } from "fast-xml-parser";
import type { RunnerAdapter, RunnerReport } from "../runner-adapter.ts";
import type { LoadFailure, TestResult } from "../test-report.ts";

type Element = { readonly [Key in `@_${string}` | "#text"]?: string } & {
  readonly [Key in "testsuites" | "testsuite" | "testcase" | "failure" | "error" | "skipped"]?: readonly Element[];
};

/** Parses JUnit XML whose relative `file` attributes are relative to `directory`. Throws if `xml` is malformed. */
export function parseJUnitXml(xml: string, directory = "."): RunnerReport {
  const document: Element = new XMLParser({
    ignoreAttributes: false,
    parseTagValue: false,
    htmlEntities: true,
    alwaysCreateTextNode: true,
    isArray: (_name, _path, _isLeaf, isAttribute) => !isAttribute,
  }).parse(xml, true);
  if (!document.testsuites && !document.testsuite) throw new Error("The root element is not testsuite or testsuites.");
  const results: TestResult[] = [];
  const loadFailures: LoadFailure[] = [];

  function visitSuite(suite: Element, names: readonly string[]): void {
    for (const child of suite.testsuites ?? []) visitSuite(child, names);
    for (const child of suite.testsuite ?? []) visitSuite(child, [...names, child["@_name"] ?? ""]);
    for (const test of suite.testcase ?? []) {
      const reportedFile = test["@_file"] ?? suite["@_file"];
      const file = reportedFile && (/^(\/|\w:)/.test(reportedFile) ? reportedFile : `${directory}/${reportedFile}`);
      const failure = test.failure?.[0] ?? test.error?.[0];
      const message = failure && (failure["#text"] || failure["@_message"]);
      if (failure?.["@_message"] === "collection failure") {
        loadFailures.push({ file, message: message ?? "" });
        continue;
      }
      // GoogleTest and CTest mark a disabled test with an attribute instead of an element.
      const skipped = test.skipped?.[0] ?? (/^(?:notrun|disabled)$/.test(test["@_status"] ?? "") ? test : undefined);
      const skipStatus = /xfail|todo/.test(skipped?.["@_type"] ?? "") ? "expected-failure" : "skipped";
      const status = skipped && (!failure || skipStatus !== "skipped") ? skipStatus : failure ? "failed" : "passed";
      const className = test["@_classname"] ?? "";
      // pytest prefixes the class with the module, and its line numbers start at 0.
      const module = reportedFile?.endsWith(".py") ? reportedFile.slice(0, -3).replaceAll("/", ".") : undefined;
      const isPytest = module !== undefined && className.startsWith(module);
      const suites = isPytest ? className.slice(module.length).split(".") : [...new Set([...names, className])];
      const line = test["@_line"] ? Number(test["@_line"]) + Number(isPytest) : undefined;
      results.push({ file, suites: suites.filter(Boolean), name: test["@_name"] ?? "", status, line, message });
    }
  }
  visitSuite(document, []);
  return { results, loadFailures, emittedBy: /<!-- duration_ms \d/.test(xml) ? "node:test" : undefined };
}

export const junitAdapter: RunnerAdapter = {
  name: "JUnit XML",
  id: "junit",
  isGenericFormat: true,
  parseFile: (xml) => parseJUnitXml(xml),
};
