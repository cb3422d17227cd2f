import path from "node:path";
import { expect, test } from "vitest";
import { getRelativePathInside } from "../../src/fs/paths.ts";

test.for([
  ["D:\\code\\app", ""],
  ["d:/CODE/app/src/a.ts", "src/a.ts"],
  ["D:\\code\\app\\..cache", "..cache"],
  ["D:\\code\\app2", undefined],
  ["D:\\code", undefined],
  ["C:\\Users\\ada\\AppData\\Local\\Temp", undefined],
  ["C:\\code\\app\\a.ts", undefined],
  ["\\\\server\\share\\code\\app", undefined],
])("on Windows, the path of %s inside D:\\code\\app is %s", ([file, expected]) => {
  expect(getRelativePathInside("D:\\code\\app", file, path.win32)).toBe(expected);
});
