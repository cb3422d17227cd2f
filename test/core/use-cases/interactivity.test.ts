import { expect, test } from "vitest";
import { canAskUser, canRequestPermission } from "../../../src/core/use-cases/interactivity.ts";
import { AMENDING, applyEvents, BUILDING, PLANNING } from "../state/states.ts";

const { plan } = PLANNING;

test("dialogs can open in the terminal and RPC modes, unless auto-submit is enabled", () => {
  const getAskableModes = (plan) => ["tui", "rpc", "json", "print"].filter((mode) => canAskUser(mode, plan));

  expect(getAskableModes(plan)).toEqual(["tui", "rpc"]);
  expect(getAskableModes({ ...plan, posture: { autoSubmit: true } })).toEqual([]);
});

test("permission is requested only while gated, unless the user or askToAllow disables it", () => {
  const silenced = applyEvents(PLANNING, { type: "silenced", planId: "a" });
  const canRequest = ({ plan }) => canRequestPermission("tui", plan, { askToAllow: true });

  expect([PLANNING, AMENDING, BUILDING, silenced].map(canRequest)).toEqual([true, true, false, false]);
  expect(canRequestPermission("tui", plan, { askToAllow: false })).toBe(false);
});
