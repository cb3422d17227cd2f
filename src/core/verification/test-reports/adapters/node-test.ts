import { parseRecords } from "../hooks.ts";
import type { RunnerAdapter } from "../runner-adapter.ts";

// Observes the event stream that feeds the reporters. An added --test-reporter would conflict with the command's own.
const nodeHook = `
  if (process.env.NODE_TEST_CONTEXT) return;
  let write = process.execArgv.includes("--test") ? startReport("node-test") : undefined;
  const ancestors = [];
  const stderrByFile = {};
  const resolveFile = (file) => file && path.resolve(/^file:/.test(file) ? require("url").fileURLToPath(file) : file);

  function handleEvent(type, data) {
    const file = resolveFile(data.entryFile || data.file);
    if (type === "test:stderr") stderrByFile[file] = ((stderrByFile[file] || "") + data.message).slice(-4000);
    if (type === "test:start") {
      ancestors.length = data.nesting;
      for (const ancestor of ancestors) if (ancestor) ancestor.hasChildren = true;
      ancestors.push({ name: data.name });
    }
    if (type !== "test:pass" && type !== "test:fail") return;
    const details = data.details || {};
    const error = details.error || {};
    const hasFailed = type === "test:fail";
    const message = hasFailed ? formatError(error.cause || error) : undefined;
    if (data.nesting === 0 && path.resolve(data.name) === file) {
      if (hasFailed && error.failureType !== "subtestsFailed") write({ file, message: stderrByFile[file] || message });
      return;
    }
    const hasFlag = (flag) => data[flag] !== undefined && data[flag] !== false;
    let status = hasFlag("skip") ? "skipped" : hasFlag("expectFailure") ? "expected-failure" : "passed";
    if (hasFailed) status = "failed";
    if (hasFlag("todo")) status = "expected-failure";
    const isParent = details.type === "suite" || (ancestors[data.nesting] || {}).hasChildren;
    if (isParent && (status === "passed" || error.failureType === "subtestsFailed")) return;
    const suites = ancestors.slice(0, data.nesting).filter(Boolean).map((ancestor) => ancestor.name);
    const line = resolveFile(data.file) === file ? data.line : undefined;
    write({ file, suites, name: data.name, status, line, message });
  }

  const { prototype } = require("stream").Readable;
  const push = prototype.push;
  let testStream;
  prototype.push = function (event) {
    if (event && this.constructor.name === "TestsStream") {
      if (!write && !isNested()) write = startReport("node-test");
      testStream = testStream || this;
      try { if (write && this === testStream) handleEvent(event.type, event.data); } catch (_) {}
    }
    return push.apply(this, arguments);
  };
`;

export const nodeTestAdapter: RunnerAdapter = { name: "node:test", id: "node-test", nodeHook, parseFile: parseRecords };
