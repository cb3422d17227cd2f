import { type Grant, getGrantSetting, type PermissionRequest } from "../../core/permission.ts";
import { createLabel } from "../../core/report/labels.ts";
import type { Definition } from "../components/definition-list/layout.ts";
import { getPermissionKeys, type PermissionAction } from "./keys.ts";

/** Returns the reason and consequence of `request`, and the exact grant for each key. */
export function getPermissionDetails(request: PermissionRequest): Definition[] {
  const { call, reason, consequence, grants } = request;
  const settings = [...new Set(grants.map((grant) => getGrantSetting(grant)[0]))].join(" and ");
  const grantTextByAction: Partial<Record<PermissionAction, string>> = {
    once: "",
    "refuse-all": "",
    plan: `: ${grants.map((grant) => formatGrant(grant, call)).join("\nand ")}`,
    always: ` the same, by adding it to ${settings} in your global settings`,
  };
  const grantDefinitions = getPermissionKeys(request).flatMap(({ action, keys: [key = ""], help }) =>
    action in grantTextByAction ? { label: createLabel(key, "accent"), text: help + grantTextByAction[action] } : [],
  );
  return [
    { label: createLabel("reason", "muted"), text: reason },
    { label: createLabel("effect", "warning"), text: consequence },
    ...grantDefinitions,
  ];
}

function formatGrant(grant: Grant, call: string): string {
  if ("tool" in grant) return `every call of ${grant.tool}`;
  // Do not repeat a multi-line command, which would push the call out of view.
  const isWholeScript = grant.command === call.trim() && grant.command.includes("\n");
  return isWholeScript ? "exactly the command above" : `exactly “${grant.command}”`;
}
