import { createHash } from "node:crypto";
import { constants, createWriteStream } from "node:fs";
import { mkdir, type FileHandle } from "node:fs/promises";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { crc32 } from "node:zlib";
import yauzl from "yauzl";
import { messageOf, PravoError } from "../../../kernel/index.ts";
import { hashListing } from "./files.ts";

const GIGABYTE = 1024 ** 3;
const MOST_GIGABYTES = 8;
const MOST_ENTRIES = 10_000;

/**
 * No entry can leave `folder`: yauzl refuses absolute names and `..`, and holds each entry to its stated size.
 * Every file is made executable, since not every archive records modes.
 */
export async function unzip(
  archive: FileHandle,
  name: string,
  folder: string,
  signal?: AbortSignal,
): Promise<void> {
  try {
    const zip = await yauzl.fromFdPromise(archive.fd);
    for (const entry of await filesOf(zip)) {
      const target = join(folder, entry.fileName);
      await mkdir(dirname(target), { recursive: true });
      await pipeline(
        await zip.openReadStreamPromise(entry),
        (chunks: AsyncIterable<Buffer>) => checked(entry, chunks),
        createWriteStream(target, { mode: 0o755, flags: "wx" }),
        { signal },
      );
    }
  } catch (cause) {
    const summary = `cannot unpack ${name}: ${messageOf(cause)}`;
    const isLocal = cause instanceof Error && "syscall" in cause;
    const next = isLocal
      ? "Check the free space and the permissions in PRAVO_CACHE_DIR."
      : "Use another version, or have the archive replaced where it comes from.";
    throw new PravoError("failed", { summary, next }, { cause });
  }
}

/** The `h1:` hash that Terraform gives an archive. Unlike that of its files, it counts entries for folders. */
export async function hashEntries(archive: FileHandle): Promise<string> {
  const zip = await yauzl.fromFdPromise(archive.fd);
  const sums: [Buffer, string][] = [];
  for await (const entry of zip.eachEntry()) {
    const sum = createHash("sha256");
    if (!isFolder(entry)) await pipeline(await zip.openReadStreamPromise(entry), sum);
    sums.push([entry.fileNameRaw, sum.digest("hex")]);
  }
  return hashListing(sums);
}

const isFolder = ({ fileName }: yauzl.Entry) => fileName.endsWith("/");

/** Looks at every entry before any is written. */
async function filesOf(zip: yauzl.ZipFile): Promise<yauzl.Entry[]> {
  if (zip.entryCount > MOST_ENTRIES) throw new Error(`it holds more than ${MOST_ENTRIES} entries`);
  const files = new Map<string, yauzl.Entry>();
  let size = 0;
  for await (const entry of zip.eachEntry()) {
    const { fileName, uncompressedSize, externalFileAttributes } = entry;
    size += uncompressedSize;
    if (size > MOST_GIGABYTES * GIGABYTE) throw new Error(`it expands to more than ${MOST_GIGABYTES} GB`);
    if (((externalFileAttributes >>> 16) & constants.S_IFMT) === constants.S_IFLNK)
      throw new Error(`${fileName} is a symbolic link`);
    if (files.has(fileName)) throw new Error(`it holds ${fileName} twice`);
    // Such a name could pass for several entries in a hash.
    if (fileName.includes("\n")) throw new Error("a name in it holds a line break");
    if (!isFolder(entry)) files.set(fileName, entry);
  }
  return [...files.values()];
}

async function* checked(entry: yauzl.Entry, chunks: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
  let crc = 0;
  for await (const chunk of chunks) {
    crc = crc32(chunk, crc);
    yield chunk;
  }
  if (crc !== entry.crc32) throw new Error(`${entry.fileName} fails its checksum`);
}
