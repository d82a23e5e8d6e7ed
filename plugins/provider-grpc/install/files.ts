import { createHash, randomUUID } from "node:crypto";
import { open, rename, rm, writeFile, type FileHandle } from "node:fs/promises";
import { PravoError } from "../../../kernel/index.ts";

/** Closes `file` once `use` has settled. */
export async function using<T>(file: FileHandle, use: (file: FileHandle) => Promise<T>): Promise<T> {
  try {
    return await use(file);
  } finally {
    await file.close();
  }
}

export async function hashFile(file: string | FileHandle): Promise<string> {
  if (typeof file === "string") return using(await open(file), hashFile);
  const hash = createHash("sha256");
  const chunk = Buffer.allocUnsafe(1 << 20);
  for (let position = 0; ;) {
    const { bytesRead } = await file.read({ buffer: chunk, position });
    if (bytesRead === 0) return hash.digest("hex");
    hash.update(chunk.subarray(0, bytesRead));
    position += bytesRead;
  }
}

/** Terraform's `h1:` hash, from the name and the SHA-256 of each entry. */
export function hashListing(entries: readonly (readonly [name: Buffer, sum: string])[]): string {
  const listing = createHash("sha256");
  for (const [name, sum] of entries.toSorted(([a], [b]) => a.compare(b)))
    listing.update(`${sum}  `).update(name).update("\n");
  return `h1:${listing.digest("base64")}`;
}

/** Undefined where the file or folder that `reading` looks for is not there. */
export async function ifPresent<T>(reading: Promise<T>): Promise<T | undefined> {
  try {
    return await reading;
  } catch (error) {
    if (["ENOENT", "ENOTDIR"].includes((error as NodeJS.ErrnoException).code ?? "")) return undefined;
    throw error;
  }
}

/** Rethrows a failed system call as an error that a user can act on, and anything else as it is. */
export function explainFileError(cause: unknown): never {
  if (!(cause instanceof Error && "syscall" in cause)) throw cause;
  const summary = `cannot use a provider's files: ${cause.message}`;
  throw new PravoError("failed", { summary, next: "Check that path and its permissions." }, { cause });
}

/** A name beside `path` that no other process uses. */
export const scratchName = (path: string) => `${path}.${randomUUID()}.tmp`;

export async function writeAtomically(path: string, data: string | Uint8Array): Promise<void> {
  const scratch = scratchName(path);
  try {
    await writeFile(scratch, data);
    await rename(scratch, path);
  } finally {
    await rm(scratch, { force: true });
  }
}
