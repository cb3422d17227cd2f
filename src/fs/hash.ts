import { createHash } from "node:crypto";

/** Returns the first `length` hexadecimal digits of the SHA-256 hash of `text`. */
export const computeShortHash = (text: string, length: number): string =>
  createHash("sha256").update(text).digest("hex").slice(0, length);
