import { CHANGE_CONSTANT } from "./change-constant.ts";
import { CHANGE_OPERATOR } from "./change-operator.ts";
import { CHANGE_REGEX } from "./change-regex.ts";
import { DELETE_STATEMENT } from "./delete-statement.ts";
import { DROP_CALL } from "./drop-call.ts";
import { DROP_DEFAULT } from "./drop-default.ts";
import { DROP_ELEMENT } from "./drop-element.ts";
import { DROP_OPERAND } from "./drop-operand.ts";
import { EMPTY_RETURN_VALUE } from "./empty-return-value.ts";
import { SKIP_BRANCH, TAKE_BRANCH } from "./force-condition.ts";
import { MOVE_BOUNDARY } from "./move-boundary.ts";
import type { Operator } from "./operator.ts";

/** In descending order of how likely a mutant is to survive. */
export const OPERATORS = {
  "drop-operand": DROP_OPERAND,
  "move-boundary": MOVE_BOUNDARY,
  "skip-branch": SKIP_BRANCH,
  "delete-statement": DELETE_STATEMENT,
  "drop-call": DROP_CALL,
  "change-regex": CHANGE_REGEX,
  "drop-default": DROP_DEFAULT,
  "take-branch": TAKE_BRANCH,
  "drop-element": DROP_ELEMENT,
  "change-constant": CHANGE_CONSTANT,
  "empty-return-value": EMPTY_RETURN_VALUE,
  "change-operator": CHANGE_OPERATOR,
} as const satisfies Record<string, Operator>;
