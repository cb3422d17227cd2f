import { once } from "node:events";
import { Worker } from "node:worker_threads";
import type { MutantRequest } from "../../../core/verification/mutants/generate-mutants.ts";
import type { Mutant } from "../../../core/verification/mutants/mutant.ts";

/** Parses in a worker thread, so that Pi stays responsive and the parser's memory is freed afterwards. */
export async function generateMutantsInWorker(request: MutantRequest, signal: AbortSignal): Promise<Mutant[]> {
  const worker = new Worker(new URL("mutant-worker.mjs", import.meta.url), { workerData: request, execArgv: [] });
  try {
    const [mutants] = await once(worker, "message", { signal });
    return mutants;
  } finally {
    await worker.terminate();
  }
}
