import { applyPatch } from "diff";
import { expect, test } from "vitest";
import { formatUnifiedDiff } from "../../../src/core/report/unified-diff.ts";

test("the output is a valid patch", () => {
  const hunks = [{ oldStart: 2, newStart: 2, lines: [" b", "-c", "+C", "+D"] }];
  expect(applyPatch("a\nb\nc\n", formatUnifiedDiff([{ path: "x", kind: "modified", hunks }]))).toBe("a\nb\nC\nD\n");
});

test("a path that contains a newline cannot inject a diff line", () => {
  const file = { path: "x\n+y", kind: "renamed", from: "/top/z\n-w", hunks: [], note: "Renamed from /top/z\n-w." };
  expect(formatUnifiedDiff([file]).split("\n")).toEqual([
    '--- "/top/z\\n-w"',
    '+++ "b/x\\n+y"',
    "# Renamed from /top/z -w.",
  ]);
});
