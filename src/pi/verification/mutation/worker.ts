// The entry point of the worker thread. The build bundles it separately, beside the grammars.
import { parentPort, workerData } from "node:worker_threads";
import { generateMutants } from "../../../core/verification/mutants/generate-mutants.ts";
import { createParse } from "./parser.ts";

parentPort?.postMessage(await generateMutants(workerData, createParse(import.meta.dirname)));
