import { afterEach, expect, test, vi } from "vitest";
import activateExtension from "../index.ts";

const host = vi.hoisted(() => ({ VERSION: "" }));
vi.mock("@earendil-works/pi-coding-agent", () => host);
// Without a manifest, a host that passes the version check gets the "not built" error.
vi.mock("node:fs", () => ({
  readFileSync() {
    throw Object.assign(new Error("no manifest"), { code: "ENOENT" });
  },
}));

afterEach(() => vi.restoreAllMocks());

test.for([
  [{ node: "24.16.0" }, "1.12.0", "requires Node 26 or later, but this is Node 24.16.0"],
  [{ node: "26.0.0" }, "1.11.3", "requires Pi 1.12 or later, but this is Pi 1.11.3"],
  [{ node: "26.0.0" }, "1.9.0", "requires Pi 1.12 or later, but this is Pi 1.9.0"],
  [{ node: "24.3.0", bun: "1.4.4" }, "1.11.0", "requires Pi 1.12 or later"],
  [{ node: "24.3.0", bun: "1.4.4" }, "1.12.0", "has not been built"],
  [{ node: "26.0.0" }, "1.12.0", "has not been built"],
  [{ node: "100.0.0" }, "2.0.0", "has not been built"],
])("on %o with Pi %s, tool calls are blocked with: %s", async ([versions, piVersion, expectedReason]) => {
  vi.spyOn(process, "versions", "get").mockReturnValue(versions);
  host.VERSION = piVersion;
  const handlers = new Map();

  await activateExtension({ registerFlag() {}, on: (event, handler) => handlers.set(event, handler) });

  const result = handlers.get("tool_call")({}, { hasUI: true, ui: { notify() {} } });
  expect(result).toEqual({ block: true, reason: expect.stringContaining(expectedReason) });
});
