import { findCommitSubject, findGoal, stripStepFields } from "../document/commit-fields.ts";
import { summarizeMarkdown } from "../document/document.ts";
import type { CommitScope } from "../operations/commit.ts";
import { getApprovedVersion, type Plan } from "../state/state.ts";
import { formatSingleLine, joinNonEmpty } from "../text.ts";
import { getPlanTitle } from "./labels.ts";

const BODY_COLUMNS = 72;
const MAX_SUBJECT_LENGTH = 100;
/** Matches a subject prefix such as `feat(api)!: `, `net/http: `, `[core] ` or `ABC-12 `. */
const SUBJECT_PREFIX = /^(?:\[[^\]]+\]:? +|[A-Z]+-\d+:? +|[^\s:(]+(?:\([^)]*\))?!?: +)+/;
const SENTENCE_END = /(?<!\b(?:e\.g|i\.e|etc|vs))[.!?](?:\s+|$)|。/;

/** `isFirst` is set for the first of the proposed commits, whose body has the plan's goal. */
export function formatCommitMessage(plan: Plan, scope: CommitScope, isFirst: boolean): string {
  const document = getApprovedVersion(plan)?.document;
  const planSubject = formatSingleLine((document && findCommitSubject(document)) ?? getPlanTitle(plan));
  const goal = document && isFirst ? findGoal(document) : "";
  if (scope.kind === "build") return joinNonEmpty("\n\n", [planSubject, wrapBody(goal)]);

  const text = summarizeMarkdown(describeScope(plan, scope), 2000);
  const end = SENTENCE_END.exec(text);
  const sentence = text.slice(0, end?.index).replace(/:$/, "");
  const isTruncated = sentence.length > MAX_SUBJECT_LENGTH;
  const details = isTruncated ? text : end && text.slice(end.index + end[0].length);
  const prefix = (document && SUBJECT_PREFIX.exec(findCommitSubject(document) ?? "")?.[0]) ?? "";
  // Follow the letter case of the `Commit:` line, but keep a name such as "HttpClient".
  const subject = /^\p{Ll}/u.test(planSubject.slice(prefix.length))
    ? sentence.replace(/^\p{Lu}(?=\p{Ll}*(?:\s|$))/u, (letter) => letter.toLowerCase())
    : sentence.replace(/^\p{Ll}(?=\p{Ll}*(?:\s|$))/u, (letter) => letter.toUpperCase());
  return joinNonEmpty("\n\n", [
    prefix + formatSingleLine(subject, MAX_SUBJECT_LENGTH),
    wrapBody(details ?? ""),
    scope.kind === "step" && wrapBody(goal),
  ]);
}

function describeScope({ build }: Plan, scope: CommitScope): string {
  if (scope.kind === "step") return stripStepFields(build?.steps[scope.step - 1]?.text ?? "") || `Step ${scope.step}`;
  if (scope.kind === "follow-up") return scope.text;
  return scope.kind === "fixes" ? "Fix the failing checks" : "Revert part of the earlier changes";
}

/** Wraps each paragraph of prose. Line breaks in lists, tables and code are preserved. */
function wrapBody(markdown: string): string {
  if (/^(?:```|~~~)/m.test(markdown)) return markdown;
  const line = new RegExp(`(\\S.{0,${BODY_COLUMNS - 1}}|\\S+)(?: +|$)`, "g");
  const wrapParagraph = (text: string): string => text.replaceAll("\n", " ").replace(line, "$1\n").trimEnd();
  return markdown
    .split("\n\n")
    .map((paragraph) => (/^(?:[\s|>]|[-*+] |\d+[.)] )/m.test(paragraph) ? paragraph : wrapParagraph(paragraph)))
    .join("\n\n");
}
