import { expect, test, vi } from "vitest";
import { createSharingViolationRetry } from "../../src/fs/sharing-violations.ts";

const createFailingOperation = (code) => vi.fn().mockRejectedValue(Object.assign(new Error(code), { code }));

test.for(["EBUSY", "EPERM", "EACCES"])("on Windows, an operation is repeated after %s", async (code) => {
  const operation = createFailingOperation(code);
  await createSharingViolationRetry("win32", async () => void operation.mockResolvedValue())(operation);
  expect(operation).toHaveBeenCalledTimes(2);
});

test.for([
  ["linux", "EPERM"],
  ["win32", "ENOSPC"],
])("on %s, %s is not retried", async ([platform, code]) => {
  const operation = createFailingOperation(code);
  await expect(createSharingViolationRetry(platform)(operation)).rejects.toThrow(code);
  expect(operation).toHaveBeenCalledOnce();
});

test("files that stay open fail with the cause, after five seconds at most in all", async () => {
  let totalDelay = 0;
  const retry = createSharingViolationRetry("win32", async (delay) => {
    totalDelay += delay;
  });
  for (let index = 0; index < 100; index++)
    await expect(retry(createFailingOperation("EBUSY"))).rejects.toThrow("open in another program");
  expect(totalDelay).toBeLessThanOrEqual(5000);
});
