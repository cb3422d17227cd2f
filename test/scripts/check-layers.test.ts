import { expect, test } from "vitest";
import { findLayerViolations } from "../../scripts/check-layers.ts";

test.for([
  ["src/core/state/reducers/log.ts", "../state.ts"],
  ["src/core/state/state.ts", "../text.ts"],
  ["src/core/report/labels.ts", "../state/state.ts"],
  ["src/ui/Dashboard.tsx", "../terminal-text.ts"],
  ["src/pi/progress/index.ts", "../undo/index.ts"],
  ["src/pi/plan-mode.ts", "./review/index.ts"],
])("%s may import %s", ([path, specifier]) => {
  expect(findLayerViolations(path, `import { value } from "${specifier}";`)).toEqual([]);
});

test.for([
  ["src/core/state/state.ts", "../verification/verdict.ts"],
  ["src/core/state/state.ts", "../gate/policy.ts"],
  ["src/core/settings.ts", "./document/document.ts"],
  ["src/core/report/labels.ts", "../../fs/atomic-write.ts"],
  ["src/ui/base/theme.ts", "../Dashboard.tsx"],
  ["src/pi/review/index.ts", "../planning/index.ts"],
  ["src/pi/review/index.ts", "../plan-mode.ts"],
  ["src/pi/plan-mode.ts", "../ui/Dashboard.tsx"],
  ["src/pi/plan-mode.ts", "../../test/support/rpc.ts"],
])("%s must not import %s", ([path, specifier]) => {
  expect(findLayerViolations(path, `import { value } from "${specifier}";`)).toHaveLength(1);
});

test.for([
  'import type { Label } from "../report/labels.ts";',
  'import {\n  createLabel,\n} from "../report/labels.ts";',
  'export * from "../report/labels.ts";',
  'import "../report/labels.ts";',
  'await import(\n  "../report/labels.ts"\n);',
])("detects the import in %j", (source) => {
  expect(findLayerViolations("src/core/state/state.ts", source)).toEqual([
    'src/core/state/state.ts: core/state must not import core/report ("../report/labels.ts").',
  ]);
});

test("rejects a directory that is missing from the layer table", () => {
  expect(findLayerViolations("src/pi/unlisted/index.ts", "")).toEqual([
    "src/pi/unlisted/index.ts: pi/unlisted is not a known layer.",
  ]);
});
