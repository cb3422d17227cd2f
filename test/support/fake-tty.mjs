// Preload script that makes piped stdio look like a TTY, without a pseudo-terminal or native module. The initial size
// comes from COLUMNS and LINES, and resizes arrive as IPC messages.
import { isMainThread } from "node:worker_threads";

const { stdin, stdout, env } = process;

if (isMainThread) {
  Object.assign(stdin, { isTTY: true, isRaw: false, setRawMode: (isRaw) => Object.assign(stdin, { isRaw }) });
  Object.assign(stdout, { isTTY: true, columns: Number(env.COLUMNS), rows: Number(env.LINES) });
  process.on("message", (size) => Object.assign(stdout, size).emit("resize"));
  process.channel?.unref();
}
