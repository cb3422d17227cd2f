import { parseRecords } from "../hooks.ts";
import type { RunnerAdapter } from "../runner-adapter.ts";

// Mocha accepts only one reporter, so the hook listens to the events of the Runner that Mocha.run returns.
const nodeHook = String.raw`
  const match = /^(.*\/mocha)\/(bin\/_?mocha|lib\/cli\/cli)(\.c?js)?$/.exec(entryPoint);
  if (!match) return;
  const exported = require(match[1]);
  const Mocha = exported.default || exported;
  const { loadFilesAsync, run } = Mocha.prototype;
  const failedFiles = new Set();
  let write;
  function start(mocha) {
    write = write || startReport("mocha");
    mocha.bail(false);
  }

  // A load error becomes a failing test, so that the other files run and the exit status stays non-zero.
  Mocha.prototype.loadFilesAsync = async function (...options) {
    start(this);
    const files = this.files;
    for (const file of files) {
      this.files = [file];
      await loadFilesAsync.apply(this, options).catch((error) => {
        failedFiles.add(path.resolve(file));
        write({ file: path.resolve(file), message: formatError(error) });
        this.suite.addTest(Object.assign(new Mocha.Test(file, () => { throw error; }), { isLoadFailure: true }));
      });
    }
    this.files = files;
  };

  Mocha.prototype.run = function () {
    if (isNested() && !write) return run.apply(this, arguments);
    start(this);
    Mocha.prototype.run = run;
    Mocha.prototype.loadFilesAsync = loadFilesAsync;
    const reportedKeys = new Set();
    const getKey = (test) => JSON.stringify([test.file, test.titlePath()]);
    function writeTest(test, status, error) {
      if (test.isLoadFailure) return;
      reportedKeys.add(getKey(test));
      const suites = test.titlePath().slice(0, -1);
      // A describe callback that throws leaves its suite open, and later files are registered inside it.
      for (let suite = test.parent; suite; suite = suite.parent)
        if (!suite.root && suite.file !== test.file && failedFiles.has(suite.file)) suites.shift();
      const record = { file: test.file, suites, name: test.title, status, message: error && formatError(error) };
      // A failed hook is reported as its suite. A root-level hook has no name, so it counts as a load failure.
      if (test.type === "hook") Object.assign(record, { id: JSON.stringify([test.file, suites]), name: suites.pop() });
      write(record);
    }
    return run.apply(this, arguments)
      .on("pass", (test) => writeTest(test, "passed"))
      .on("pending", (test) => writeTest(test, "skipped"))
      .on("fail", (test, error) => {
        writeTest(test, "failed", error);
        if (test.type === "hook" && test.parent.eachTest)
          test.parent.eachTest((child) => reportedKeys.has(getKey(child)) || writeTest(child, "failed", error));
      });
  };
`;

export const mochaAdapter: RunnerAdapter = { name: "mocha", id: "mocha", nodeHook, parseFile: parseRecords };
