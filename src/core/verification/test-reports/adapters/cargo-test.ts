import { NESTED_VARIABLE, type RunnerAdapter, type RunnerReport } from "../runner-adapter.ts";
import type { LoadFailure, TestResult } from "../test-report.ts";

// A wrapper on PATH, because a target runner can neither disable fail-fast nor see doctest results and compile errors.
// It logs the workspace manifest, the output, and each test binary's dep-info line, which lists its source files.
const wrapper = `#!/bin/sh
directory=\${0%/*}
PATH=$(printf %s "$PATH" | tr : '\\n' | grep -vxF "$directory" | paste -sd: -)
cargo=$(command -v cargo) || { echo "cargo: command not found" >&2; exit 127; }
subcommand=
for argument do
  case $argument in
    --no-run | --list | --help | -h | --message-format*) subcommand=other ;;
    -* | +*) ;;
    *) subcommand=\${subcommand:-$argument} ;;
  esac
done
case "$${NESTED_VARIABLE}:$subcommand" in :test | :t) ;; *) exec "$cargo" "$@" ;; esac
export ${NESTED_VARIABLE}=1
log=$(mktemp "$directory/../reports/cargo-test/XXXXXX" 2>/dev/null) || exec "$cargo" "$@"
manifest= previous= added_option=--no-fail-fast
for argument do
  shift
  case $previous=$argument in --manifest-path=*) manifest=$argument ;; *=--manifest-path=*) manifest=\${argument#*=} ;; esac
  previous=$argument
  case $argument in
    -q | --quiet | --no-fail-fast) ;;
    "$subcommand") set -- "$@" "$argument" $added_option; added_option= ;;
    *) set -- "$@" "$argument" ;;
  esac
done
echo "manifest: $("$cargo" locate-project --workspace --message-format plain \${manifest:+--manifest-path "$manifest"} 2>/dev/null)" >"$log"
{ CARGO_TERM_QUIET=false "$cargo" "$@" 2>&1; echo $? >"$log.status"; } | tee -a "$log"
status=$(cat "$log.status")
rm -f "$log.status"
sources=$(sed -n 's/.*Running.* (\\(.*\\))$/\\1.d/p' "$log" | while read -r file; do head -n 1 "$file"; done 2>/dev/null)
printf '\\n%s\\n' "$sources" >>"$log"
exit "\${status:-1}"
`;

/** Returns the source file of the longest prefix of `modules` that has one. `sources[0]` is the crate root. */
function findModuleFile(sources: readonly string[], modules: readonly string[]): string | undefined {
  const directory = sources[0]?.replace(/[^/]*$/, "");
  const candidates = modules.flatMap((_, index) => {
    const base = directory + modules.slice(0, modules.length - index).join("/");
    return [`${base}.rs`, `${base}/mod.rs`];
  });
  return candidates.find((candidate) => sources.includes(candidate)) ?? sources[0];
}

function parseLog(log: string): RunnerReport {
  const root = /^manifest: (.*\/)Cargo\.toml\n/.exec(log)?.[1] ?? "";
  const resolveFile = (file?: string) => (file === undefined || file.startsWith("/") ? file : root + file);
  const results: TestResult[] = [];
  const loadFailures: LoadFailure[] = [];
  for (const section of log.split(/^ +(?=Running .*\)$|Running `|Doc-tests \S+$)/m)) {
    const [, binary, target] = /^Running .*?deps\/(([\w-]+)-[0-9a-f]{16})/.exec(section) ?? [];
    const crate = /^Doc-tests (\S+)|^Running `.*rustdoc .*--crate-name (\S+)/.exec(section)?.slice(1).join("");
    const suite = crate ? `${crate} (doctests)` : target;
    if (!suite) continue;
    const sourceList = new RegExp(`${binary}\\.d: (.*)`).exec(log)?.[1];
    const sources = sourceList?.split(/(?<!\\) /).map((file) => file.replaceAll("\\ ", " ")) ?? [];
    const hasFinished = /^test result: /m.test(section);
    const failedNames = new Set(section.match(/^failures:\n( {4}.*\n)+/gm)?.flatMap((list) => list.split(/\n */)));
    const failureOutputs = section.matchAll(/^---- (.+) stdout ----\n([\s\S]*?)(?=^---- |^failures:$)/gm);
    const messages = new Map([...failureOutputs].map(([, name, message]) => [name, message]));
    const tests = section.matchAll(/^test (.+?)(?: - (?:should panic|compile fail|compile))? \.\.\. (.*)/gm);
    for (const [, fullName = "", outcome = ""] of tests) {
      // With --nocapture, the test's own output can displace the outcome.
      const hasFailed = outcome === "FAILED" || failedNames.has(fullName) || (!hasFinished && outcome !== "ok");
      const status = /^ignored(,|$)/.test(outcome) ? "skipped" : hasFailed ? "failed" : "passed";
      const [, file, item, line] = /^(.+?) - (.*?) ?\(line (\d+)\)$/.exec(fullName) ?? [];
      const modules = fullName.split("::").slice(0, -1);
      const identity = file
        ? { file: resolveFile(file), suites: [suite], name: item || "crate", line: Number(line) }
        : {
            file: resolveFile(findModuleFile(sources, modules)),
            suites: [suite, ...modules],
            name: fullName.replace(/.*::/, ""),
          };
      results.push({ ...identity, status, message: messages.get(fullName) });
    }
    if (!hasFinished && /^error: (doc)?test failed/m.test(section))
      loadFailures.push({ file: resolveFile(sources[0]), suite, message: section.slice(-2000) });
  }
  for (const [, crate = "", kind, target] of log.matchAll(
    /^error: could not compile `(.+?)`(?: \((\w+)(?: "(.+?)")?)?/gm,
  )) {
    const message = log.slice(log.search(/^error/m));
    const file =
      kind === "test" ? new RegExp(`--> (\\S*tests/${target}(?:/main)?\\.rs):`).exec(message)?.[1] : undefined;
    loadFailures.push({ file: resolveFile(file), suite: (target ?? crate).replaceAll("-", "_"), message });
  }
  // Doctests of one item have the same name, and are numbered in source order instead of completion order.
  return { results: results.toSorted((first, second) => (first.line ?? 0) - (second.line ?? 0)), loadFailures };
}

export const cargoTestAdapter: RunnerAdapter = {
  name: "cargo test",
  id: "cargo-test",
  scripts: { "bin/cargo": wrapper },
  parseFile: parseLog,
  // A command that runs cargo by its absolute path bypasses the wrapper.
  parseOutput: (output, hasFiles) =>
    !hasFiles && /^ +(Running .*deps\/|Doc-tests ).*\n\nrunning \d+ tests?$/m.test(output) ? [parseLog(output)] : [],
};
