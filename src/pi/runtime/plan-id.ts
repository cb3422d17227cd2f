import { randomBytes } from "node:crypto";

export function createPlanId(): string {
  return randomBytes(4).toString("hex");
}
