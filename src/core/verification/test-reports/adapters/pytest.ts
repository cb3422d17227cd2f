import { parseRecords } from "../hooks.ts";
import { joinValues, quoteShellArgument, type RunnerAdapter } from "../runner-adapter.ts";
import { parseJUnitXml } from "./junit.ts";

const FALLBACK_VARIABLE = "PI_PLAN_PYTEST_FALLBACK";
const FALLBACK_FILE = "/fallback.xml";

const pythonHook = `
class PytestPlugin:
    report = None

    def start(self, config):
        if is_nested() or config.option.collectonly:
            return
        self.report, self.root, self.outcomes = Report("pytest"), str(config.rootdir), {}

    # pytest-xdist copies maxfail in its own pytest_configure, and its workers parse the command line again.
    def pytest_configure(self, config):
        if hasattr(config, "workerinput") or not (is_nested() or config.option.collectonly):
            config.option.continue_on_collection_errors = True
            config.option.maxfail = 0
    pytest_configure.pytest_impl = {"tryfirst": True}

    def pytest_sessionstart(self, session):
        self.start(session.config)
    pytest_sessionstart.pytest_impl = {"tryfirst": True}

    def pytest_unconfigure(self):
        if self.report:
            self.report.close()

    def write(self, node_id, status, message=None, location=(None, None)):
        base, bracket, parameters = node_id.partition("::")[2].partition("[")
        file, names = node_id.partition("::")[0], base.split("::")
        line = location[1] + 1 if location[0] == file and location[1] is not None else None
        self.report.write(id=node_id, file=os.path.join(self.root, file), suites=names[:-1], status=status,
                          name=names[-1] + bracket + parameters or os.path.basename(file), message=message, line=line)

    def pytest_collectreport(self, report):
        if self.report and report.failed:
            self.report.write(file=os.path.join(self.root, report.nodeid.partition("::")[0]), message=report.longreprtext)
        elif self.report and report.skipped:
            self.write(report.nodeid, "skipped")

    def pytest_runtest_logreport(self, report):
        if not self.report:
            return
        if report.when == "setup":
            self.outcomes.pop(report.nodeid, None)
            self.write(report.nodeid, "failed", "The test did not finish.")
        if self.outcomes.get(report.nodeid) == "failed" or report.outcome == "rerun":
            return
        if report.failed or report.skipped or report.when == "call":
            status = "expected-failure" if hasattr(report, "wasxfail") and not report.failed else report.outcome
            self.outcomes[report.nodeid] = status
            self.write(report.nodeid, status, report.longreprtext if report.failed else None, report.location)

def patch_pytest(module):
    fallback = os.environ.get("${FALLBACK_VARIABLE}")
    if fallback and "PYTEST_ADDOPTS" in os.environ:
        os.environ["PYTEST_ADDOPTS"] = os.environ["PYTEST_ADDOPTS"].replace(fallback, "").strip()
    get_config = module.get_config
    def get_config_with_plugin(*args, **kwargs):
        config = get_config(*args, **kwargs)
        config.pluginmanager.register(PytestPlugin())
        return config
    module.get_config = get_config_with_plugin

IMPORT_HOOKS["_pytest.config"] = patch_pytest
`;

export const pytestAdapter: RunnerAdapter = {
  name: "pytest",
  id: "pytest",
  pythonHook,
  // A command that replaces PYTHONPATH disables the hook, and pytest then writes JUnit XML. pytest expands $PWD.
  getVariables(reportDirectory, environment) {
    const file = quoteShellArgument(`${reportDirectory}/reports/pytest/$PWD${FALLBACK_FILE}`);
    const fallback = `--junitxml=${file} -o junit_family=xunit1 --continue-on-collection-errors --maxfail=0`;
    return { [FALLBACK_VARIABLE]: fallback, PYTEST_ADDOPTS: joinValues(" ", fallback, environment.PYTEST_ADDOPTS) };
  },
  parseFile(text, relativePath) {
    if (!relativePath.endsWith(FALLBACK_FILE)) return parseRecords(text);
    return parseJUnitXml(text, relativePath.startsWith("$") ? "." : `/${relativePath.slice(0, -FALLBACK_FILE.length)}`);
  },
};
