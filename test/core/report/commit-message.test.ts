import { expect, test } from "vitest";
import { formatCommitMessage } from "../../../src/core/report/commit-message.ts";
import { buildSession } from "../../../stories/session-builder.ts";

const formatMessage = (introduction, scope = { kind: "build" }, step = "Feed them") => {
  const { plan } = buildSession().enter().submit(`# Birds\n\n${introduction}\n\n## Steps\n\n1. ${step}\n`).approve();
  return formatCommitMessage(plan, scope, true);
};

test.each([
  ["", "Birds"],
  ["Commit: feat: add `birds`", "feat: add `birds`"],
  ["**Commit:** `fix: feed birds`", "fix: feed birds"],
  ["```\nCommit: an example\n```", "Birds"],
  ["## Goal\nFeed them.\nCommit: Feed birds", "Feed birds\n\nFeed them."],
  ["## Objetivo\n\nAlimentarlas.", "Birds\n\nAlimentarlas."],
  [`${"word ".repeat(15)}end`, `Birds\n\n${"word ".repeat(14).trim()}\nword end`],
])("the message of a plan that starts with %j", (introduction, expected) => {
  expect(formatMessage(introduction)).toBe(expected);
});

test.each([
  [
    "Commit: feat(api)!: add birds",
    "Add `a.b`, e.g. here. Then rest.\n   Files: `a.ts`",
    "feat(api)!: add a.b, e.g. here\n\nThen rest.",
  ],
  ["Commit: [core] Add birds", "feed them", "[core] Feed them"],
  ["Commit: net/http: add birds", "HttpClient retries", "net/http: HttpClient retries"],
  ["Commit: Add birds", "Feed them.", "Feed them"],
])("a step's subject follows %j", (commitLine, step, expected) => {
  expect(formatMessage(commitLine, { kind: "step", step: 1 }, step)).toBe(expected);
});
