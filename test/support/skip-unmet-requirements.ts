import { beforeEach } from "vitest";
import { REQUIREMENTS } from "./requirements.ts";

beforeEach(({ task, skip }) => {
  for (const [tag, { isMet, skipReason }] of Object.entries(REQUIREMENTS))
    if (task.tags?.includes(tag)) skip(!isMet(), skipReason);
});
