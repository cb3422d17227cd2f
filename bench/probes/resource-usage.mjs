// A Pi extension. `/resource-usage FILE` writes the heap size and the listener and timer counts.
import { createHook } from "node:async_hooks";
import { writeFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";

const BUILD = new URL("../../dist/", import.meta.url).href;

/** Node lists only referenced timers, so this tracks pi-plan's by their creation stack. */
function trackTimers() {
  const timers = new Set();
  createHook({
    init: (id, type) => void (type === "Timeout" && new Error().stack.includes(BUILD) && timers.add(id)),
    destroy: (id) => void timers.delete(id),
  }).enable();
  return timers;
}

export default function registerResourceUsageCommand(pi) {
  // A new session reloads its extensions, but the previous session's timers must still count.
  globalThis.timersOfPlan ??= trackTimers();
  pi.registerCommand("resource-usage", {
    async handler(file) {
      // Waits until Pi has rendered the command.
      await setTimeout(500);
      globalThis.gc();
      const emitters = [process, process.stdin, process.stdout];
      const listeners = emitters.flatMap((emitter) => emitter.eventNames().flatMap((name) => emitter.listeners(name)));
      const heap = process.memoryUsage().heapUsed;
      writeFileSync(file, JSON.stringify({ heap, listeners: listeners.length, timers: globalThis.timersOfPlan.size }));
    },
  });
}
