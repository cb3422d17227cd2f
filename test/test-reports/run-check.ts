import { spawn } from "node:child_process";
import { globSync } from "node:fs";
import { mkdir, mkdtemp, rm, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { text } from "node:stream/consumers";
import { getReportCollectionScript, prepareReporting, readTestReport } from "../../src/test-reports/index.ts";

export const NODE_MODULES = path.resolve(import.meta.dirname, "../../node_modules");
/** Without install scripts, `.bin/pnpm` has no shebang and Turborepo cannot start it, so the native binary is first. */
const BIN_DIRECTORIES = [...globSync(`${NODE_MODULES}/@pnpm/exe.*`), `${NODE_MODULES}/.bin`];

/**
 * Runs `command` with reporting in a temporary project that contains `files`. In the result, `tests` has one
 * "status file > suites > name" string per test, and `failedLoads` has the file or suite of each load failure.
 */
export async function runCheck(
  command: string,
  files: Record<string, string>,
  { variables = {}, reportDirectoryName = "report directory" } = {},
) {
  const directory = await mkdtemp(path.join(tmpdir(), "pi-plan-"));
  const root = path.join(directory, "project");
  const reportDirectory = path.join(directory, reportDirectoryName);
  try {
    await mkdir(root);
    await symlink(NODE_MODULES, path.join(directory, "node_modules"));
    for (const [name, content] of Object.entries(files)) {
      await mkdir(path.dirname(path.join(root, name)), { recursive: true });
      await writeFile(path.join(root, name), content);
    }
    const inherited = Object.entries(process.env).filter(([name]) => !/^(VITEST|npm_|NODE_)/.test(name));
    const environment = {
      ...Object.fromEntries(inherited),
      PATH: [...BIN_DIRECTORIES, process.env.PATH].join(":"),
      PYTEST_DISABLE_PLUGIN_AUTOLOAD: "1",
      TURBO_TELEMETRY_DISABLED: "1",
      TURBO_NO_UPDATE_NOTIFIER: "1",
      npm_config_update_notifier: "false",
      ...variables,
    };
    const env = { ...environment, ...(await prepareReporting(reportDirectory, environment)) };
    const startedAt = Date.now();
    const script = `exec 2>&1; (${command}); status=$?; ${getReportCollectionScript(reportDirectory, root)}; exit $status`;
    const child = spawn("sh", ["-c", script], { cwd: root, env, stdio: ["ignore", "pipe", "ignore"] });
    const [output, exitCode] = await Promise.all([
      text(child.stdout),
      new Promise((resolve) => child.on("close", resolve)),
    ]);
    const report = await readTestReport({ reportDirectory, output, root, cwd: root, startedAt });
    const tests = report.results.map(
      ({ status, file, suites, name }) => `${status} ${[file ?? "-", ...suites, name].join(" > ")}`,
    );
    const failedLoads = report.loadFailures.map(({ file, suite }) => file ?? suite);
    const findResult = (name: string) => report.results.find((result) => result.name === name);
    return { ...report, tests, failedLoads, findResult, output, exitCode };
  } finally {
    await rm(directory, { recursive: true, force: true });
  }
}
