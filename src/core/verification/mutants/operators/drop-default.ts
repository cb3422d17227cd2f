import { describeReplacement } from "../descriptions.ts";
import { getField } from "../syntax.ts";
import type { Operator } from "./operator.ts";

const PARAMETER_KIND = /^(?:(?:object_)?assignment_pattern|(?:required|optional|(?:typed_)?default)_parameter)$/;

export const DROP_DEFAULT: Operator = {
  mutate(node, language) {
    const subject = PARAMETER_KIND.test(node.type) ? getField(node, "value", "right") : undefined;
    const replacement = language.getEmptyValue(undefined);
    // Skip a default that is already falsy, like the empty value that would replace it.
    if (!subject || !replacement || /^(?:undefined|null|None|nil|[fF]alse|0|""|'')$/.test(subject.text)) return [];
    return [{ subject, replacement, description: describeReplacement(subject.text, replacement) }];
  },
  examples: [
    ["js", "function f(a = b) {}", "function f(a = undefined) {}"],
    ["ts", "function f(a: B = b, c?: C) {}", "function f(a: B = undefined, c?: C) {}"],
    ["py", "def f(a=b, c=False): pass", "def f(a=None, c=False): pass"],
    ["rb", "def f(a = b); end", "def f(a = nil); end"],
  ],
};
