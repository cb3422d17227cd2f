// A Pi extension that writes the process's peak RSS to the file PEAK_MEMORY when a run settles.
import { writeFileSync } from "node:fs";

export default function recordPeakMemory(pi) {
  pi.on("agent_settled", () => writeFileSync(process.env.PEAK_MEMORY, String(process.resourceUsage().maxRSS)));
}
