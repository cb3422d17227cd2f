// Per-test cleanup. vitest runs it in reverse order, so a program exits before its directory is removed.
import { onTestFailed, onTestFinished } from "vitest";
import { Directory } from "./directory.ts";
import type { Program } from "./program.ts";

export function createTestDirectory(): Directory {
  const directory = Directory.createTemporary();
  onTestFinished(() => directory.remove());
  return directory;
}

/** Kills `program` when the test finishes, and prints its diagnostics if the test failed. */
export function killAfterTest<P extends Program>(program: P): P {
  onTestFinished(async () => void (await program.kill()));
  onTestFailed(({ task }) => {
    const [error] = task.result?.errors ?? [];
    if (!error?.message.includes(program.formatDiagnostics())) console.error(program.formatDiagnostics());
  });
  return program;
}
