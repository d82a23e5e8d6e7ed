import { randomUUID } from "node:crypto";
import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { decode, FormatError, messageOf, PravoError, type Shape } from "../../kernel/index.ts";

/** Undefined if there is no such file. `repair` says what to do about a damaged one. */
export function readDocument<T>(
  path: string,
  shape: Shape<T>,
  repair: string,
  newest?: number,
): T | undefined {
  try {
    // Trimming drops a byte-order mark too.
    return decode(shape, readFileSync(path, "utf8").trim(), newest);
  } catch (error) {
    if (["ENOENT", "ENOTDIR"].includes((error as NodeJS.ErrnoException).code ?? "")) return undefined;
    const isKnown = error instanceof FormatError;
    throw new PravoError("bad-state", {
      summary: `${path} ${isKnown ? error.message : `cannot be read: ${messageOf(error)}`}`,
      next: isKnown && error.isNewer ? "Upgrade pravo." : repair,
    });
  }
}

/** Whole or not at all. */
export function writeDocument(path: string, document: object, format = 1): void {
  const draft = `${path}.${randomUUID()}.tmp`;
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileSync(draft, `${JSON.stringify({ format, ...document }, null, 2)}\n`, { flush: true });
  renameSync(draft, path);
}
