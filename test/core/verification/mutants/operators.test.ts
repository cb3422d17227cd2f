import { describe, expect, test } from "vitest";
import { findLanguage } from "../../../../src/core/verification/mutants/languages.ts";
import { applyEdits } from "../../../../src/core/verification/mutants/mutant.ts";
import { OPERATORS } from "../../../../src/core/verification/mutants/operators/index.ts";
import { mutateChange, parse } from "./support.ts";

describe.each(Object.entries(OPERATORS))("%s", (name, { examples }) => {
  test.each(examples)("%s: %s", async (extension, source, ...expected) => {
    const path = `a.${extension}`;
    const mutants = (await mutateChange(path, "", source)).filter(({ operator }) => operator === name);
    const texts = mutants.map(({ edits }) => applyEdits(source, edits.slice(-1)));

    expect(texts.toSorted()).toEqual(expected.toSorted());
    for (const text of texts) {
      using tree = await parse(text, findLanguage(path));
      expect(tree.root.hasError, text).toBe(false);
    }
  });
});
