import { describeRemoval, describeReplacement } from "../descriptions.ts";
import { getCallee, getChildren, getField } from "../syntax.ts";
import type { Operator } from "./operator.ts";

/** Methods and functions that return a normalized copy of their receiver or first argument. */
const METHOD =
  /\??\.(?:trim\w*|[lr]?strip|chomp|to(?:Lower|Upper)Case|lower|upper|casefold|(?:down|up)case|normalize|replace(?:All)?|g?sub|filter|select|reject|compact|uniq|slice|sort|toSorted|reverse|toReversed|flat|flatten|copy|dup)$/;
const FUNCTION =
  /^(?:(?:Math\.|math\.)?(?:abs|round|floor|ceil|trunc|min|max)|sorted|reversed|(?:en|de)codeURI\w*|structuredClone|(?:copy\.)?deepcopy|(?:re|RegExp)\.escape)$/;

export const DROP_CALL: Operator = {
  mutate(node, language) {
    const callee = (language.isDynamic && getCallee(node, language)) || "";
    const receiverLength = callee.search(METHOD);
    if (receiverLength > 0) {
      const description = describeRemoval(node.text.slice(receiverLength));
      return [{ subject: node, replacement: callee.slice(0, receiverLength).trimEnd(), description }];
    }
    const [argument] = FUNCTION.test(callee) ? getChildren(getField(node, "arguments")) : [];
    if (!argument || /spread|splat|for_in/.test(argument.nextNamedSibling?.type + argument.type)) return [];
    const description = describeReplacement(node.text, argument.text);
    return [{ subject: node, replacement: `(${argument.text})`, description }];
  },
  examples: [
    ["js", "x = a.trim()", "x = a"],
    ["js", "x = Math.min(a + 1, b)", "x = (a + 1)"],
    ["py", "x = a.lower().split()", "x = a.split()"],
    ["rb", "x = a.uniq", "x = a"],
    ["js", "x = Math.max(...a)"],
    ["js", "x = a.join()"],
  ],
};
