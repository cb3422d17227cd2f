// A Pi extension that appends each tool call's duration, including all handlers, to the file CALL_TIMES.
import { appendFileSync } from "node:fs";

export default function recordCallTimes(pi) {
  let start;
  pi.on("tool_execution_start", () => {
    start = performance.now();
  });
  pi.on("tool_execution_end", () => appendFileSync(process.env.CALL_TIMES, `${performance.now() - start}\n`));
}
