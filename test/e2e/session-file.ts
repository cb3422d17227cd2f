// Reads and corrupts the session file of an end-to-end test.
import { mkdirSync, renameSync, rmdirSync } from "node:fs";
import type { E2eFixture } from "../support/e2e-fixture.ts";

const findSessionFile = ({ agent }: E2eFixture) => agent.listFiles().find((name) => name.endsWith(".jsonl")) ?? "";

export const readSession = (fixture: E2eFixture) => fixture.agent.read(findSessionFile(fixture));
export const writeSession = (fixture: E2eFixture, text: string) => fixture.agent.write(findSessionFile(fixture), text);

/** Applies `change` to the first line that contains `marker`. */
export function corruptSessionLine(fixture: E2eFixture, marker: string, change: (line: string) => string) {
  const lines = readSession(fixture).split("\n");
  const index = lines.findIndex((line) => line.includes(marker));
  writeSession(fixture, lines.with(index, change(lines[index])).join("\n"));
}

/** Makes appends to the session file fail during `action`. Replacing it with a directory works for any OS and user. */
export async function runWithFullDisk(fixture: E2eFixture, action: () => Promise<unknown>) {
  const file = fixture.agent.resolve(findSessionFile(fixture));
  renameSync(file, `${file}.aside`);
  mkdirSync(file);
  await action();
  rmdirSync(file);
  renameSync(`${file}.aside`, file);
}
