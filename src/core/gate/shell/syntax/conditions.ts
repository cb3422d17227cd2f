import { checkSimpleTerm, requireNumber } from "./arithmetic.ts";
import { reportUnknownSyntax, type ShellContext } from "./context.ts";
import type { TestExpression, Word } from "./parse.ts";
import { expandString } from "./words.ts";

const NUMERIC_OPERATOR = /^-(eq|ne|lt|le|gt|ge)$/;
/** These test operators take a variable name and evaluate its subscript. */
const VARIABLE_OPERATOR = /^-[vR]$/;

export function checkCondition(shell: ShellContext, test: TestExpression): void {
  switch (test.type) {
    case "TestUnary":
      expandString(shell, test.operand);
      if (VARIABLE_OPERATOR.test(test.operator) && !/^\w+$/.test(test.operand.text))
        reportUnknownSyntax(shell, test.operand.text);
      break;
    case "TestBinary":
      for (const side of [test.left, test.right]) {
        if (NUMERIC_OPERATOR.test(test.operator)) checkNumber(shell, side);
        else expandString(shell, side);
      }
      break;
    case "TestLogical":
      for (const operand of test.operands) checkCondition(shell, operand);
      break;
    case "TestNot":
      checkCondition(shell, test.operand);
      break;
    case "TestGroup":
      checkCondition(shell, test.expression);
      break;
    default:
      reportUnknownSyntax(shell, "[[ … ]]");
  }
}

function checkNumber(shell: ShellContext, word: Word): void {
  if (!checkSimpleTerm(shell, word.text)) requireNumber(shell, expandString(shell, word), word.text);
}
