import { execFileSync, spawnSync } from "node:child_process";
import { lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import path from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import { SNAPSHOT_LIMITS } from "../../../src/core/state/limits.ts";
import { getLastBuiltPlan } from "../../../src/core/state/state.ts";
import { computeApprovalFields } from "../../../src/core/use-cases/approval.ts";
import { evaluateStepReport } from "../../../src/core/use-cases/progress.ts";
import { createSubmittedEvent } from "../../../src/core/use-cases/submission.ts";
import { canonicalizePlannedFiles } from "../../../src/fs/canonical-paths.ts";
import { createPlanText } from "../../core/state/support.ts";
import { Directory } from "../../support/directory.ts";
import { loadExtension } from "../../support/load-extension.ts";

// The spy exposes the `PlanMode` that the extension creates, for reading its state and dispatching setup events.
vi.mock("../../../src/pi/plan-mode.ts", { spy: true });

export { createPlanText };
export const COMMIT = "git add -A && git commit -qm work --allow-empty";

export const LARGE = { maxFullCopyFiles: -1, racyWindowMs: -1000 };

/** A small repository is copied in full, and a large one is read as an alternate. Both must behave identically. */
export const SIZES = [
  ["a small repository", {}],
  ["a large repository", LARGE],
];

const GIT_ENV = {
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_AUTHOR_NAME: "A",
  GIT_AUTHOR_EMAIL: "a@example.com",
  GIT_COMMITTER_NAME: "A",
  GIT_COMMITTER_EMAIL: "a@example.com",
};

/** A step that may change any file, so that a test does not have to list them. */
export const ANY_FILE = "Change it\n   Files: `*`, `**/*`";
const { SNAPSHOT_LIMITS: DEFAULT_LIMITS } = await vi.importActual("../../../src/core/state/limits.ts");

/** Returns the permissions and bytes of each file under `directory`, by relative path. */
export function readFileTree(directory, include = (name) => !name.split("/").includes(".git"), prefix = "") {
  const entries = readdirSync(path.join(directory, prefix), { withFileTypes: true }).flatMap((entry) => {
    const name = prefix + entry.name;
    const file = path.join(directory, name);
    if (entry.isDirectory()) return Object.entries(readFileTree(directory, include, `${name}/`));
    if (!include(name)) return [];
    if (entry.isSymbolicLink()) return [[name, `-> ${readlinkSync(file)}`]];
    return [[name, `${(lstatSync(file).mode & 0o777).toString(8)} ${readFileSync(file, "latin1")}`]];
  });
  return Object.fromEntries(entries);
}

/** Runs the real extension in this process on a real git project, and emits Pi's events to its handlers. */
export class BuildHarness {
  branch = [];
  sessionId = "first";
  notices = [];
  /** Returns the answer to each confirmation dialog. */
  onConfirm = () => true;
  isSessionDiskFull = false;
  /** The messages that the extension sent to the model since the last restart. */
  sentMessages = [];
  isRunning = false;
  #callCount = 0;
  #extension;
  #prepareSnapshots;

  constructor(script = "", { cwd = ".", limits, settings, home = Directory.createTemporary() } = {}) {
    // `SNAPSHOT_LIMITS` is the copy from test/support/mock-limits.ts.
    Object.assign(SNAPSHOT_LIMITS, DEFAULT_LIMITS, limits);
    vi.stubEnv("PI_CODING_AGENT_DIR", home.resolve("agent"));
    vi.stubEnv("HOME", home.createSubdirectory("home").path);
    onTestFinished(async () => {
      await this.#quit();
      vi.unstubAllEnvs();
      home.remove();
    }, 60_000);
    Object.assign(this, { home, settings, project: home.createSubdirectory("project") });
    this.runShell(script);
    this.cwd = this.project.resolve(cwd);
  }

  /** Creates a harness in which `plan` is approved and a run is in progress. */
  static async createApproved(script, { plan = createPlanText(ANY_FILE, ANY_FILE, ANY_FILE), ...options } = {}) {
    const harness = new BuildHarness(script, options);
    await harness.enterPlanMode();
    await harness.approvePlan(plan);
    return harness;
  }

  /** Shuts down the current extension instance, if any, and starts a new one on the same session. */
  async restart() {
    await this.#quit();
    Object.assign(this, { sentMessages: [], isRunning: false });
    this.#extension = loadExtension({
      getSettings: () => ({ plan: { sandbox: "off", notify: false, ...this.settings } }),
      appendEntry: (customType, data) => {
        if (this.isSessionDiskFull) throw new Error("ENOSPC");
        this.branch.push({ type: "custom", customType, data: JSON.parse(JSON.stringify(data)) });
      },
      sendMessage: (message) => this.sentMessages.push(message),
    });
    const { sessionId } = this;
    this.ctx = {
      mode: "rpc",
      cwd: this.cwd,
      isIdle: () => !this.isRunning,
      hasPendingMessages: () => false,
      sessionManager: {
        getLeafId: () => null,
        getLabel() {},
        buildSessionProjection: () => ({ messages: [] }),
        getBranch: () => this.branch,
        getEntries: () => this.branch,
        getSessionId: () => sessionId,
        getSessionFile: () => `${sessionId}.jsonl`,
        getHeader() {},
      },
      ui: {
        notify: (message) => this.notices.push(message),
        confirm: async (title, message) => {
          this.notices.push(`${title}\n${message}`);
          return this.onConfirm();
        },
        setStatus: (_key, status) => Object.assign(this, { statusLine: status }),
        onTerminalInput: () => () => {},
      },
    };
    await this.#emit("session_start", { reason: "resume" });
    // Imported late, so that the mocks of other test helpers apply to its dependencies.
    const { createPlanMode } = await import("../../../src/pi/plan-mode.ts");
    this.mode = vi.mocked(createPlanMode).mock.results.at(-1).value;
    this.#prepareSnapshots = vi.spyOn(this.mode.recording.recorder, "prepareSnapshots");
  }

  #emit(type, event = {}) {
    return this.#extension.emit({ type, ...event }, this.ctx);
  }

  /** The extension does not await its initial snapshots, which would race with the test's file changes. */
  async #waitForSnapshots() {
    await Promise.all(this.#prepareSnapshots?.mock.results.map(({ value }) => value) ?? []);
  }

  async #quit() {
    if (!this.mode) return;
    await this.#waitForSnapshots();
    await this.#emit("session_shutdown", { reason: "quit" });
    // This process does not exit, so its watchdog must be stopped explicitly.
    this.mode.recording.recorder.handleRunEnd();
  }

  async #startRun() {
    if (this.isRunning) return;
    this.isRunning = true;
    await this.#emit("agent_start");
    await this.#waitForSnapshots();
  }

  /** Navigates the session tree to `branch`. Resolves to a function that returns the notices shown since. */
  async navigateTo(branch) {
    await this.endRun();
    const noticeCount = this.notices.length;
    this.branch = branch.slice();
    await this.#emit("session_tree");
    return () => this.notices.slice(noticeCount).join("\n");
  }

  readWorkspaceChanges() {
    return this.mode.recording.workspaceChanges.readChanges();
  }

  get state() {
    return this.mode.runtime.plans.getState();
  }

  get plan() {
    return getLastBuiltPlan(this.state);
  }

  get stepStatuses() {
    return this.plan.build.steps.map(({ status }) => status);
  }

  dispatch(event) {
    return this.mode.runtime.dispatcher.dispatch({ planId: this.state.plan?.id, ...event }, { inToolResult: true });
  }

  async enterPlanMode() {
    if (!this.mode) await this.restart();
    this.dispatch({ type: "entered", planId: crypto.randomUUID(), task: "a task", posture: {} });
    await this.mode.recording.workspaceChanges.waitForBaseline();
  }

  async approvePlan(text) {
    await this.#startRun();
    this.dispatch(createSubmittedEvent(this.state.plan, "model", text));
    await this.mode.recording.workspaceChanges.waitForBaseline();
    const version = this.state.plan.versions.at(-1);
    const approvalFields = computeApprovalFields(
      this.state.plan,
      version,
      this.mode.runtime.session.settings,
      (files) => canonicalizePlannedFiles(files, this.cwd),
      "person",
    );
    this.dispatch({ type: "approved", version: version.number, by: "person", fresh: false, ...approvalFields });
    await this.#waitForSnapshots();
  }

  /** Emits `tool_call`. Resolves to a function that runs `execute` as the tool and then emits `tool_result`. */
  async startCall(toolName, input) {
    await this.#startRun();
    const call = { toolCallId: `call-${++this.#callCount}`, toolName, input };
    expect(await this.#emit("tool_call", call), "the call is not blocked").toEqual([]);
    return async (execute) => {
      // The extension detects the tool's start when its arguments are read.
      await execute({ ...input });
      await this.#emit("tool_result", { ...call, content: [], isError: false });
    };
  }

  async runBash(command, meanwhile = "") {
    const run = await this.startCall("bash", { command });
    await run(() => {
      spawnSync("bash", ["-c", command], { cwd: this.cwd, env: { ...process.env, ...GIT_ENV } });
      this.runShell(meanwhile);
    });
  }

  /** Runs `script` through a bash call with an empty write set. */
  runScript(script) {
    return this.runBash(`sh ${this.home.write("script.sh", script)}`);
  }

  async writeFile(name, text) {
    const run = await this.startCall("write", { path: name });
    await run(() => new Directory(this.cwd).write(name, text));
  }

  async editFile(name, from, to) {
    await this.writeFile(name, this.readFile(name).replace(from, to));
  }

  reportStep(step, status = "done") {
    return this.dispatch(evaluateStepReport({ step, status }, this.state.plan, this.mode.runtime.turn.getState()));
  }

  /** Ends the current run, and starts another with the user message `text`. */
  async sendUserMessage(text) {
    await this.endRun();
    await this.#startRun();
    await this.#emit("message_end", { message: { role: "user", content: text } });
  }

  async endRun() {
    if (!this.isRunning) return;
    await this.#emit("agent_settled");
    this.isRunning = false;
  }

  /** Ends the current run, runs `/plan <argument>`, and resolves to the text shown to the user. */
  async runCommand(argument) {
    await this.endRun();
    const noticeCount = this.notices.length;
    await this.#extension.runCommand(argument, this.ctx);
    return this.notices.slice(noticeCount).join("\n");
  }

  /** Returns the build's changes as lines such as "modified a.txt +1 -0". */
  async listChanges(category = "files") {
    const { summary } = getLastBuiltPlan(await this.mode.recording.updateBuildSummary()).build;
    return summary[category].map(
      ({ kind, path, lines }) => `${kind} ${path}${lines ? ` +${lines.added} -${lines.removed}` : ""}`,
    );
  }

  /** Runs `script` outside any tool call, as the user or as test setup. */
  runShell(script) {
    const options = { cwd: this.project.path, env: { ...process.env, ...GIT_ENV }, encoding: "utf8", stdio: "pipe" };
    return script && execFileSync("bash", ["-ec", script], options);
  }

  readFile(name) {
    return this.project.has(name) ? this.project.read(name) : undefined;
  }

  readFiles() {
    return readFileTree(this.project.path);
  }

  /** Returns the name, bytes and ctime of every file in any `.git` directory. */
  readGitFiles() {
    const files = readFileTree(this.project.path, (name) => name.split("/").includes(".git"));
    return Object.entries(files).map(([name, bytes]) => [name, bytes, lstatSync(this.project.resolve(name)).ctimeMs]);
  }

  get storeDirectory() {
    return this.home.createSubdirectory("agent/pi-plan/checkpoints");
  }

  get storeMegabytes() {
    return (
      this.storeDirectory
        .listFiles()
        .reduce((sum, name) => sum + lstatSync(this.storeDirectory.resolve(name)).size, 0) /
      2 ** 20
    );
  }
}
