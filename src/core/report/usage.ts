import { USAGE_CATEGORIES } from "../state/events.ts";
import type { Plan } from "../state/state.ts";

function formatTokenCount(count: number): string {
  if (count < 1000) return String(count);
  const [scaled, suffix] = count < 999_500 ? [count / 1000, "k"] : [count / 1_000_000, "M"];
  return `${Number(scaled.toFixed(scaled < 10 ? 1 : 0))}${suffix}`;
}

const formatCost = (cost: number): string => (cost > 0 && cost < 0.005 ? "<$0.01" : `$${cost.toFixed(2)}`);

/** Example: "52k tokens, $0.31 (planning 12k $0.07, building 40k $0.24)". Omits costs if the model has no price. */
export function formatUsage({ usage }: Plan): string | undefined {
  const parts = USAGE_CATEGORIES.flatMap((category) => (usage?.[category] ? { category, ...usage[category] } : []));
  if (parts.length === 0) return undefined;
  const sumField = (field: "tokens" | "cost"): number => parts.reduce((sum, part) => sum + part[field], 0);
  const hasCost = sumField("cost") > 0;
  const details = parts.map(({ category, tokens, cost }) =>
    parts.length === 1 ? category : `${category} ${formatTokenCount(tokens)}${hasCost ? ` ${formatCost(cost)}` : ""}`,
  );
  return `${formatTokenCount(sumField("tokens"))} tokens${hasCost ? `, ${formatCost(sumField("cost"))}` : ""} (${details.join(", ")})`;
}
