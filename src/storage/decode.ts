import iconv from "iconv-lite";
import { chardet } from "jschardet";

/** Encodings that editors use. Excludes 7-bit encodings, which jschardet detects in any text containing `~{…~}`. */
const ENCODINGS = `utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 windows-1252 windows-1250 windows-1251 windows-1253
  windows-1254 windows-1255 windows-1256 cp932 cp949 gb18030 big5hkscs`.split(/\s+/);

export function decodeText(bytes: Uint8Array): { readonly text: string; readonly encoding: string } {
  const detected = chardet.detect(bytes, { includeEncodings: ENCODINGS, maxBytes: bytes.length + 1 });
  // jschardet returns no encoding for text with a binary signature ("BM25 …"). iconv-lite strips the BOM by default.
  const encoding = detected.encoding?.replace("-SIG", "") ?? "utf-8";
  // jschardet reports "UTF-16" for either BOM, but iconv-lite decodes that name as little-endian.
  return { text: iconv.decode(bytes, encoding === "UTF-16" && bytes[0] === 0xfe ? "utf-16be" : encoding), encoding };
}
