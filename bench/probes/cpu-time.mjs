// A Pi extension. `/cpu-time FILE` writes the milliseconds of CPU time that the process has used.
import { writeFileSync } from "node:fs";

export default function registerCpuTimeCommand(pi) {
  pi.registerCommand("cpu-time", {
    async handler(file) {
      const { user, system } = process.cpuUsage();
      writeFileSync(file, String((user + system) / 1000));
    },
  });
}
