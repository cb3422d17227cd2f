// A Pi extension. `/stalls FILE` writes the longest event loop stall since the previous report, and `/load-ui FILE`
// writes the stall caused by loading pi-plan's UI.
import { readdirSync, writeFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";

const BUILD = new URL("../../dist/", import.meta.url);

export default function registerStallCommands(pi) {
  let after = "the start";
  let longest = { time: 0, after };
  let lastTick = performance.now();
  setInterval(() => {
    const time = performance.now() - lastTick;
    lastTick += time;
    if (time > longest.time) longest = { time, after };
  }, 1).unref();

  for (const event of ["agent_start", "agent_end", "tool_execution_start", "tool_execution_end"]) {
    pi.on(event, ({ toolName }) => {
      after = toolName ? `${event} of ${toolName}` : event;
    });
  }

  async function writeReport(file) {
    // Waits for the timer tick that ends the latest stall.
    await setTimeout(20);
    writeFileSync(file, JSON.stringify(longest));
    after = "the command";
    longest = { time: 0, after };
  }

  pi.registerCommand("stalls", { handler: writeReport });
  pi.registerCommand("load-ui", {
    async handler(file) {
      longest = { time: 0, after };
      const chunk = readdirSync(BUILD).find((name) => name.startsWith("adapter-"));
      await import(new URL(chunk, BUILD).href);
      await writeReport(file);
    },
  });
}
