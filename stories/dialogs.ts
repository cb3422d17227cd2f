import type { PermissionAnswer, PermissionRequest } from "../src/core/permission.ts";
import type { Question, QuestionsResult } from "../src/core/questions.ts";
import type { RenderContext } from "../src/ui/base/view.ts";
import { PermissionView } from "../src/ui/permission/view.ts";
import { QuestionsView } from "../src/ui/questions/view.ts";
import { ViewDriver } from "./view-driver.ts";

export const TEST_RUN_REQUEST: PermissionRequest = {
  tool: "bash",
  call: "cd api && npm test -- --grep sessions",
  reason: "npm test runs the project's own code, and there is no sandbox.",
  consequence: "It runs with no sandbox, so it can change files.",
  grants: [{ command: "npm test -- --grep sessions" }],
};

export const MCP_REQUEST: PermissionRequest = {
  tool: "mcp__tracker__search",
  call: JSON.stringify({ query: "signed out after deploy", limit: 5 }, null, 2),
  reason: "Plan mode does not know this tool.",
  claims: "Searches the issues of a project.\nreadOnlyHint: true",
  consequence: "The tool runs outside the sandbox.",
  grants: [{ tool: "mcp__tracker__search" }],
};

export const LONG_SCRIPT_REQUEST: PermissionRequest = {
  ...TEST_RUN_REQUEST,
  call: ["python3 - <<'EOF'", ...Array.from({ length: 40 }, (_, line) => `print(rows[${line}])`), "EOF"].join("\n"),
  reason: "Its code comes from standard input.",
  grants: [],
};

export const CONTROL_CHARACTER_REQUEST: PermissionRequest = {
  ...LONG_SCRIPT_REQUEST,
  call: "./wipe\x1b[2K\rls\r\necho \u202egol.txt\u202c \x1b[8mhidden <!-- **as written** -->",
};

export const STORE_QUESTION: Question = {
  question: "Where should sessions live?",
  options: [
    { label: "Redis", description: "Already runs in production, for the job queue" },
    { label: "Postgres", description: "One service fewer, and slower" },
    { label: "Signed cookies" },
  ],
};

export const CLIENTS_QUESTION: Question = {
  question: "Which clients must keep working?",
  options: [{ label: "Web" }, { label: "iOS" }, { label: "Android" }],
  multiple: true,
};

export const LONG_QUESTION: Question = {
  question: "デプロイ中に、すでにログインしているユーザーのセッションをどのように扱うべきですか？",
  options: [
    {
      label: "既存のセッションを起動時に新しいストアへ移行して、誰もログアウトさせない",
      description: "移行用のコードが一度だけ必要です",
    },
    { label: "Sign everyone out one last time, and say so in the release notes a week ahead" },
  ],
};

export function openPermissionDialog(request: PermissionRequest, renderContext: RenderContext) {
  const answers: PermissionAnswer[] = [];
  const driver = new ViewDriver(
    (clock) => new PermissionView({ ...renderContext, request, clock, answer: (answer) => answers.push(answer) }),
  );
  return Object.assign(driver, { answers });
}

export function openQuestionsDialog(questions: readonly Question[], renderContext: RenderContext) {
  const results: QuestionsResult[] = [];
  const driver = new ViewDriver(
    (clock) => new QuestionsView({ ...renderContext, questions, clock, answer: (answers) => results.push(answers) }),
  );
  return Object.assign(driver, { given: results });
}
