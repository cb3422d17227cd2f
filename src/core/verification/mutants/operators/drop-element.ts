import { describeRemoval } from "../descriptions.ts";
import { getChildren } from "../syntax.ts";
import type { Operator } from "./operator.ts";

const NAMED_ARGUMENT = /^(?:keyword_argument|pair|dictionary_splat|list_splat|spread_element)$/;

/** Removes an argument that may be optional, or an element of a collection literal. */
export const DROP_ELEMENT: Operator = {
  mutate(node, language) {
    if (!language.lists.includes(node.type)) return [];
    const elements = getChildren(node);
    const isDroppable = ({ type }: { type: string }, index: number): boolean =>
      !node.type.startsWith("argument") || NAMED_ARGUMENT.test(type) || (index > 0 && index === elements.length - 1);
    return elements.filter(isDroppable).map((subject) => {
      const [previous, next] = [subject.previousSibling, subject.nextSibling];
      const range =
        next?.type === ","
          ? { startIndex: subject.startIndex, endIndex: next.endIndex }
          : { startIndex: (previous?.type === "," ? previous : subject).startIndex, endIndex: subject.endIndex };
      return { subject, range, replacement: "", description: describeRemoval(subject.text) };
    });
  },
  examples: [
    ["js", "f(a, b, c)", "f(a, b)"],
    ["js", "x = {a: 1,...b}", "x = {...b}", "x = {a: 1}"],
    ["py", "f(a,b=1,c=2)", "f(a,c=2)", "f(a,b=1)"],
    ["rb", "f a, b: 1", "f a"],
    ["js", "f(a)"],
    ["go", "var x = f(a, b)"],
  ],
};
