// Hooks run on the project's Node.js or Python, so they avoid recent syntax. Each writes one JSON record per line:
// a TestResult, or a LoadFailure if it has no `name`. A record replaces an earlier one with the same `id`.
import { NESTED_VARIABLE, type RunnerAdapter, type RunnerReport } from "./runner-adapter.ts";
import type { LoadFailure, TestResult } from "./test-report.ts";

const STATUSES: readonly unknown[] = ["passed", "failed", "skipped", "expected-failure"];

/** Parses the records in `text`, ignoring truncated and malformed lines. */
export function parseRecords(text: string): RunnerReport {
  const results = new Map<unknown, TestResult>();
  const loadFailures: LoadFailure[] = [];
  for (const [index, json] of text.split("\n").entries()) {
    try {
      const { id, name, status, ...record } = JSON.parse(json);
      const file = typeof record.file === "string" ? record.file : undefined;
      const message = typeof record.message === "string" ? record.message : undefined;
      const line = Number.isInteger(record.line) ? record.line : undefined;
      if (typeof name === "string" && STATUSES.includes(status))
        results.set(id ?? index, { file, suites: record.suites.map(String), name, status, line, message });
      else if (name === undefined && message !== undefined) loadFailures.push({ file, message });
    } catch {}
  }
  return { results: [...results.values()], loadFailures };
}

/** A hook can use `fs`, `path`, `entryPoint`, `isNested()`, `formatError(error)` and `startReport(id)`. */
export function buildNodePreload(adapters: readonly RunnerAdapter[], preloadOption: string): string {
  const hooks = adapters.flatMap(({ nodeHook }) => (nodeHook ? [`install(() => {${nodeHook}});`] : []));
  return String.raw`"use strict";
const fs = require("fs");
const path = require("path");
const isNested = () => Boolean(process.env.${NESTED_VARIABLE});
const formatError = (error) => (error && (error.stack || error.message)) || String(error);
let entryPoint = "";
try { entryPoint = fs.realpathSync(process.argv[1]).split(path.sep).join("/"); } catch (_) {}

// Marks this process as the outermost runner, and returns a function that appends one record.
function startReport(id) {
  process.env.${NESTED_VARIABLE} = "1";
  const options = (process.env.NODE_OPTIONS || "").replace(${JSON.stringify(preloadOption)}, "").trim();
  if (options) process.env.NODE_OPTIONS = options;
  else delete process.env.NODE_OPTIONS;
  try {
    const name = process.pid + "-" + process.hrtime().join("-");
    const descriptor = fs.openSync(path.join(__dirname, "reports", id, name), "a");
    const writeSync = fs.writeSync; // Tests in this process may mock fs.
    return (record) => { try { writeSync(descriptor, JSON.stringify(record) + "\n"); } catch (_) {} };
  } catch (_) {
    return () => {};
  }
}
function install(hook) {
  try { if (!isNested() && require("worker_threads").isMainThread) hook(); } catch (_) {}
}
${hooks.join("\n")}
`;
}

/** A hook can use `os`, `sys`, `is_nested()`, `Report(id)` and `IMPORT_HOOKS[module_name] = function(module)`. */
export function buildSiteCustomize(adapters: readonly RunnerAdapter[]): string {
  return String.raw`import os, sys

DIRECTORY = os.path.dirname(os.path.abspath(__file__))
IMPORT_HOOKS = {}

def is_nested():
    return bool(os.environ.get("${NESTED_VARIABLE}"))

class Report:
    """Marks this process as the outermost runner until close() is called."""
    def __init__(self, adapter_id):
        import json
        self.serialize = json.dumps
        os.environ["${NESTED_VARIABLE}"] = "1"
        name = "%d-%d" % (os.getpid(), int.from_bytes(os.urandom(6), "big"))
        try:
            self.stream = open(os.path.join(DIRECTORY, "..", "reports", adapter_id, name), "a", buffering=1)
        except OSError:
            self.stream = open(os.devnull, "w")

    def write(self, **record):
        self.stream.write(self.serialize(record) + "\n")

    def close(self):
        os.environ["${NESTED_VARIABLE}"] = ""
        self.stream.close()

class ImportHookFinder:
    def find_spec(self, name, path=None, target=None):
        hook = IMPORT_HOOKS.pop(name, None)
        if hook is None:
            return None
        import importlib.util
        spec = importlib.util.find_spec(name)
        if spec and hasattr(spec.loader, "exec_module"):
            exec_module = spec.loader.exec_module
            def exec_and_patch(module):
                exec_module(module)
                if module.__name__ == name:
                    hook(module)
            spec.loader.exec_module = exec_and_patch
        return spec
${adapters.map(({ pythonHook }) => pythonHook ?? "").join("")}
if sys.version_info >= (3, 5):
    sys.meta_path.insert(0, ImportHookFinder())

# Import the sitecustomize module that this one shadows, if there is one.
sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != DIRECTORY]
this_module = sys.modules.pop("sitecustomize")
try:
    import sitecustomize
except ImportError as error:
    if getattr(error, "name", "sitecustomize") != "sitecustomize":
        raise
finally:
    sys.modules.setdefault("sitecustomize", this_module)
`;
}
