import type { Usage } from "@earendil-works/pi-ai";

const TOKEN_KINDS = ["input", "output", "cacheRead", "cacheWrite"] as const;

/** Sums token counts and costs. Pi adds a tool result's `usage` to the session totals. */
export function sumUsage(usages: readonly Usage[]): Usage {
  const zeroCounts = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  const total: Usage = { ...zeroCounts, totalTokens: 0, cost: { ...zeroCounts, total: 0 } };
  for (const usage of usages) {
    for (const kind of TOKEN_KINDS) {
      total[kind] += usage[kind];
      total.cost[kind] += usage.cost[kind];
    }
    total.totalTokens += usage.totalTokens;
    total.cost.total += usage.cost.total;
  }
  return total;
}
