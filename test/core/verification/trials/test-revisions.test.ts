import { expect, test } from "vitest";
import { canRunTests, findTestRevisions } from "../../../../src/core/verification/trials/test-revisions.ts";

test("a revision lies between two changes of the tests, and a command ran during it", () => {
  const testChanges = [1, 5, 7, 9].map((logIndex) => ({ logIndex }));
  expect(findTestRevisions(testChanges, [0, 2, 4, 8, 10], [3])).toEqual([
    { logIndex: 9, implementationLogIndexes: [8, 9] },
    { logIndex: 5, implementationLogIndexes: [3, 5, 4, 2] },
  ]);
});

test.for([
  ["make check | tail", true],
  ["sed -i s/a/b/ a.test.js && npm test", true],
  ["echo $(npm test)", true],
  ["sed -i s/a/b/ a.test.js && mkdir fixtures", false],
])("`%s` can run tests: %s", ([command, expected]) => {
  expect(canRunTests("bash", { command })).toBe(expected);
});
