import { classifyCommand } from "../../../../src/core/gate/shell/classify.ts";
import { evaluateCommand } from "../../../../src/core/gate/shell/command-policy.ts";

export const getVerdict = (command: string) => classifyCommand(command, { allowCommands: [] }).verdict;

export const isAllowedUnsandboxed = (command: string) =>
  evaluateCommand(command, { allowCommands: [] }).kind === "allow";
