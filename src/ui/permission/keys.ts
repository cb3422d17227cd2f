import type { PermissionAnswer, PermissionRequest } from "../../core/permission.ts";
import { defineKeyTable, type KeyTable, omitActions } from "../components/keys.ts";

export type PermissionAction = PermissionAnswer["choice"] | "refuseWithReason";

export const PERMISSION_KEYS = defineKeyTable<PermissionAction>(
  { action: "once", kind: "approve", keys: ["y"], hint: "once", help: "Allow this call once" },
  { action: "plan", kind: "approve", keys: ["p"], hint: "this plan", help: "Allow for the rest of this plan" },
  { action: "always", kind: "approve", keys: ["a"], hint: "always", help: "Always allow" },
  { action: "refuseWithReason", keys: ["r"], hint: "give reason", help: "Refuse with a reason or an alternative" },
  {
    action: "refuse-all",
    kind: "commit",
    keys: ["x"],
    hint: "stop asking",
    help: "Refuse, and stop asking for the rest of this plan",
  },
  { action: "refuse", kind: "commit", keys: ["n", "escape"], hint: "refuse", help: "Refuse this call" },
  { action: "stop", kind: "close", keys: ["ctrl+c"], help: "Refuse, and stop the turn" },
);

/** Returns the permission keys, without `plan` and `always` if `grants` is empty. */
export function getPermissionKeys({ grants }: PermissionRequest): KeyTable<PermissionAction> {
  return grants.length > 0 ? PERMISSION_KEYS : omitActions(PERMISSION_KEYS, "plan", "always");
}
