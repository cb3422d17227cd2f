import { parseRecords } from "../hooks.ts";
import type { RunnerAdapter } from "../runner-adapter.ts";

const pythonHook = `
def find_module_file(name):
    file = getattr(sys.modules.get(name), "__file__", None)
    candidates = [os.path.join(entry, *name.split(".")) + suffix for entry in sys.path for suffix in (".py", "/__init__.py")]
    file = file or next(filter(os.path.isfile, candidates), None)
    return file and os.path.abspath(file)

def describe_unittest(test):
    test_class = type(test)
    if test_class.__name__ == "_ErrorHolder":  # Its id is "setUpClass (module.Class)" or "setUpModule (module)".
        name, _, owner = test.id().rstrip(")").partition(" (")
        module, _, suite = owner.rpartition(".") if name.endswith("Class") else (owner, "", "")
        return dict(file=find_module_file(module), suites=[], name=suite or module)
    if test_class.__module__ == "unittest.loader":  # A module that was skipped or failed to import.
        return dict(file=find_module_file(test._testMethodName), suites=[], name=test._testMethodName)
    if test_class.__module__ == "doctest":
        return dict(file=test._dt_test.filename, suites=[], name=test.id())
    file, name = find_module_file(test_class.__module__), test._testMethodName
    code = getattr(getattr(test_class, name, None), "__code__", None)
    line = code.co_firstlineno if code and os.path.abspath(code.co_filename) == file else None
    return dict(file=file, suites=[test_class.__name__], name=name, line=line)

def observe_unittest_result(result, report):
    import traceback
    failed_ids = set()
    def write(test, status, error=None, message=None):
        record = describe_unittest(test)
        if error:
            message = "".join(traceback.format_exception(*error))
        hook, _, owner = test.id().partition(" (") if type(test).__name__ == "_ErrorHolder" else ("", "", "")
        if type(test).__name__ == "_FailedTest" or (error and hook.endswith("Module")):
            return error and report.write(file=record["file"], message=message)
        test_id = owner or test.id()
        if test_id not in failed_ids:
            report.write(id=test_id, status=status, message=message, **record)
        if error:
            failed_ids.add(test_id)
    def observe(method_name, listener):
        method = getattr(result, method_name)
        def notify_and_call(*args):
            try:
                listener(*args)
            except Exception:
                pass
            return method(*args)
        setattr(result, method_name, notify_and_call)
    observe("startTest", lambda test: write(test, "failed", message="The test did not finish."))
    observe("addSuccess", lambda test: write(test, "passed"))
    observe("addSkip", lambda test, reason: write(test.test_case if type(test).__name__ == "_SubTest" else test, "skipped"))
    observe("addExpectedFailure", lambda test, error: write(test, "expected-failure"))
    observe("addUnexpectedSuccess", lambda test: write(test, "failed", message="Unexpected success."))
    observe("addFailure", lambda test, error: write(test, "failed", error))
    observe("addError", lambda test, error: write(test, "failed", error))
    observe("addSubTest", lambda test, subtest, error: error and write(test, "failed", error))
    return result

def patch_unittest(module):
    run = module.TextTestRunner.run
    def run_with_report(self, test):
        if is_nested():
            return run(self, test)
        report, make_result = Report("unittest"), self._makeResult
        self.failfast = False
        self._makeResult = lambda: observe_unittest_result(make_result(), report)
        try:
            return run(self, test)
        finally:
            self._makeResult = make_result
            report.close()
    module.TextTestRunner.run = run_with_report

IMPORT_HOOKS["unittest.runner"] = patch_unittest
`;

// Restores the hook for a command that replaces PYTHONPATH, such as `PYTHONPATH=src python -m unittest`.
// It removes its own directory from PATH, since a version manager's shim may search PATH again.
const wrapper = `#!/bin/sh
directory=\${0%/*}
PATH=$(printf %s "$PATH" | tr : '\\n' | grep -vxF "$directory" | paste -sd: -)
hooks=\${directory%/*}/python
case ":$PYTHONPATH:" in *":$hooks:"*) ;; *) export PYTHONPATH="$hooks\${PYTHONPATH:+:$PYTHONPATH}" ;; esac
exec "\${0##*/}" "$@"
`;

export const unittestAdapter: RunnerAdapter = {
  name: "unittest",
  id: "unittest",
  pythonHook,
  scripts: { "python-bin/python": wrapper, "python-bin/python3": wrapper },
  parseFile: parseRecords,
};
