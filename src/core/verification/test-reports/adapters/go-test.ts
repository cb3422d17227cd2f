import { joinValues, NESTED_VARIABLE, type RunnerAdapter, type RunnerReport } from "../runner-adapter.ts";
import type { TestResult, TestStatus } from "../test-report.ts";

// The -exec program. It logs the package, its directory, its test functions, the verbose output and the exit status.
const wrapper = `#!/bin/sh
case "$${NESTED_VARIABLE}:$1" in :*.test) ;; *) exec "$@" ;; esac
export ${NESTED_VARIABLE}=1
log=$(mktemp "\${0%/*}/reports/go-test/XXXXXX" 2>/dev/null) || exec "$@"
binary=$1
shift
for argument do
  shift
  case $argument in -test.failfast*) ;; *) set -- "$@" "$argument" ;; esac
done
{ echo "$(go list -e .)"; pwd; grep -nE '^func (Test|Example|Fuzz)' /dev/null *_test.go; echo; } >"$log" 2>/dev/null
{ "$binary" -test.v=true "$@" 2>&1; echo $? >"$log.status"; } | tee -a "$log"
status=$(cat "$log.status")
rm -f "$log.status"
printf '\\nexit status %s\\n' "$status" >>"$log"
exit "\${status:-1}"
`;

const STATUSES: Record<string, TestStatus> = { PASS: "passed", FAIL: "failed", SKIP: "skipped" };
type Location = Pick<TestResult, "file" | "line">;

function parseVerboseOutput(output: string, packageName: string, locations?: Map<string, Location>): TestResult[] {
  // A test that starts and has no result line timed out or crashed, so the initial status is "failed".
  const tests = new Map<string, { status: TestStatus; message: string; hasFailed?: boolean }>();
  let current: ReturnType<typeof tests.get>;
  for (const line of output.replaceAll("\x16", "").split("\n")) {
    const [, event = "", name = ""] = /(?:===|---) (RUN|CONT|NAME|PAUSE|PASS|FAIL|SKIP):? +(\S+)/.exec(line) ?? [];
    if (event === "RUN" && !tests.has(name)) tests.set(name, { status: "failed", message: "" });
    if (event) current = tests.get(name);
    if (!current) continue;
    if (!event && !/^(PASS|FAIL|exit status \d+)$/.test(line)) current.message += `${line}\n`;
    current.hasFailed ||= event === "FAIL";
    if (!current.hasFailed) current.status = STATUSES[event] ?? current.status;
    else current.status = "failed";
  }
  const getParents = (name: string) =>
    [...name.matchAll(/\//g)].map(({ index }) => name.slice(0, index)).filter((parent) => tests.has(parent));
  const parents = new Set([...tests.keys()].flatMap(getParents));
  const parentsOfFailures = new Set(
    [...tests].flatMap(([name, { status }]) => (status === "failed" ? getParents(name) : [])),
  );
  return [...tests].flatMap(([fullName, { status, message }]) => {
    if (parents.has(fullName) && (status === "passed" || parentsOfFailures.has(fullName))) return [];
    const chain = [...getParents(fullName), fullName];
    const location = locations?.get(chain[0] ?? "");
    // A test that the package does not declare is the output of a nested runner.
    if (locations?.size && !location) return [];
    const names = chain.map((name, index) => name.slice(index ? (chain[index - 1] ?? "").length + 1 : 0));
    const suites = [packageName, ...names.slice(0, -1)];
    return [{ file: location?.file, line: location?.line, suites, name: names.at(-1) ?? "", status, message }];
  });
}

function parseFile(text: string): RunnerReport {
  const [packageName = "", directory, ...lines] = text.split("\n");
  const locations = new Map<string, Location>();
  for (const declaration of lines.splice(0, lines.indexOf(""))) {
    const [, file, line, name = ""] = /^(.+?):(\d+):func ([^\s(]+)/.exec(declaration) ?? [];
    // Build constraints allow two files to declare the same name.
    locations.set(
      name,
      locations.has(name) ? { file: undefined } : { file: `${directory}/${file}`, line: Number(line) },
    );
  }
  const output = lines.join("\n");
  const results = parseVerboseOutput(output, packageName, locations);
  const hasCrashed = !output.endsWith("exit status 0\n") && !results.some(({ status }) => status === "failed");
  return { results, loadFailures: hasCrashed ? [{ suite: packageName, message: output }] : [] };
}

/** The wrapper does not run for a package that fails to build or has no test files, or if GOFLAGS is replaced. */
function parseOutput(output: string, hasFiles: boolean): RunnerReport[] {
  const compilerErrors = output.match(/^# \S+.*\n(?:(?:\S+\.go:\d+|\t|package ).*\n)+/gm) ?? [];
  let offset = 0;
  return [...output.matchAll(/^(?:ok {2}|FAIL|\? {3})\t(\S+)(.*)$/gm)].flatMap((match): RunnerReport[] => {
    const [summary, suite = "", detail = ""] = match;
    const packageOutput = output.slice(offset, match.index);
    offset = match.index;
    if (/\[(build|setup) failed\]/.test(detail)) {
      const ownError = compilerErrors.find((error) => [suite, `${suite}_test`].includes(error.split(/\s/)[1] ?? ""));
      return [{ results: [], loadFailures: [{ suite, message: ownError ?? (compilerErrors.join("") || summary) }] }];
    }
    const results = hasFiles ? [] : parseVerboseOutput(packageOutput, suite);
    return results.length > 0 || detail.includes("[no test files]") ? [{ results, loadFailures: [] }] : [];
  });
}

export const goTestAdapter: RunnerAdapter = {
  name: "go test",
  id: "go-test",
  scripts: { "go-exec": wrapper },
  getVariables(reportDirectory, { GOFLAGS }) {
    const program = `${reportDirectory}/go-exec`;
    // Older Go versions have no quoting in GOFLAGS. Without the wrapper, the verbose output is parsed instead.
    const option = /\s/.test(program) ? "-test.v" : `-exec=${program}`;
    // The last value of a flag applies, so the user's own -exec takes precedence.
    return { GOFLAGS: joinValues(" ", option, GOFLAGS, "-count=1") };
  },
  parseFile,
  parseOutput,
};
