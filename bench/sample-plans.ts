// Generates plans in the format that the planning instructions specify, with nested items, code, tables and links.
import { MIB } from "./measure.ts";

export const getStepFile = (stepNumber: number): string => `src/handlers/part-${stepNumber}.ts`;

const createNestedItems = (n: number): string => `- Keep \`handle${n}\` as an alias
  - Its callers in \`src/api/\` keep their signatures
- Drop the _shared_ map, as [the notes](https://example.com/notes#${n}) advise`;

const createCodeBlock = (n: number): string => `
\`\`\`ts
export async function handle${n}(token: string): Promise<Session | undefined> {
  return store.get(hash(token), { timeout: ${n} });
}
\`\`\``;

const createTable = (n: number): string => `
| Case | Status |
|---|---|
| Store ${n} is down | \`503\` |
| The token has **expired** | \`401\` |`;

const createParagraph = (n: number): string => `A second instance cannot serve its users until store ${n} is shared.`;

const DETAILS = [createNestedItems, createParagraph, createCodeBlock, createNestedItems, createTable];

function createStep(n: number): string {
  const marker = `${n}. `;
  const body = `Files: \`${getStepFile(n)}\` (new)\n${DETAILS[(n - 1) % DETAILS.length]?.(n)}`;
  return `${marker}Move **handler ${n}** behind an interface.\n${body.replace(/^(?=.)/gm, " ".repeat(marker.length))}\n`;
}

export const createPlan = (steps: number): string => `# Split the handlers

## Goal

Each handler reads its sessions through an interface, so that [a shared store](https://example.com/stores) can replace the map.

## Steps

${Array.from({ length: steps }, (_, index) => createStep(index + 1)).join("\n")}
## Risks

- **Latency.** A read becomes a round trip.

## Verification

\`\`\`sh verify
test -s ${getStepFile(1)}
\`\`\`
`;

/** Creates a plan with four header lines and one line per step. */
export const createPlainPlan = (steps: number): string => `# Split the handlers

## Steps

${Array.from({ length: steps }, (_, index) => `${index + 1}. Move **handler ${index + 1}** to \`${getStepFile(index + 1)}\``).join("\n")}
`;

/** Returns the largest step count whose plan satisfies `fits`. */
function findMaxStepCount(fits: (plan: string) => boolean): number {
  let steps = 0;
  for (let stride = 2 ** 13; stride >= 1; stride /= 2) if (fits(createPlan(steps + stride))) steps += stride;
  return steps;
}

export const getStepCountForLines = (lines: number): number =>
  findMaxStepCount((plan) => plan.split("\n").length <= lines);
export const createPlanOfSize = (bytes: number): string => createPlan(findMaxStepCount((plan) => plan.length <= bytes));
export const createLargestPlan = (): string => createPlanOfSize(MIB);
