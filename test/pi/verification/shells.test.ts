import { expect, test } from "vitest";
import { createCheckScript, createUserShell } from "../../../src/pi/verification/shells.ts";
import { createTestDirectory } from "../../support/cleanup.ts";

test.for([
  [["bash", "powershell"], "type -t shopt", "builtin\n"],
  [["powershell"], "Write-Output PowerShell", "PowerShell\n"],
])("with the tools %j, /plan check runs `%s`", { tags: ["pwsh", "posix"] }, async ([tools, check, output]) => {
  const pi = { getActiveTools: () => tools, getSettings: () => ({ shellCommandPrefix: "shopt -s expand_aliases" }) };
  const session = { pi, ctx: { cwd: createTestDirectory().path } };
  const shell = createUserShell(
    { session, recorder: { recordCheck: (_, run) => run() } },
    new AbortController().signal,
  );
  expect(await shell(createCheckScript(session, check), 60, () => {})).toEqual({ outcome: "passed", output });
});
