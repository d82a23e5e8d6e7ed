import { open, type FileHandle } from "node:fs/promises";
import { PravoError } from "../../../kernel/index.ts";
import { differs, type Build } from "./build.ts";
import type { Folder } from "./cache.ts";
import type { InstallContext } from "./context.ts";
import { hashFile, ifPresent, using } from "./files.ts";
import { LOCK_FILE, type Digests } from "./lock.ts";
import { PLATFORM } from "./mirror.ts";
import type { Offer, Remote } from "./offers.ts";

/** Its files are at `path` only if it is the build that was asked for. */
type Found = Folder &
  Digests & {
    /** The `h1:` hash of its archive's entries, where one was expected that is not that of its files. */
    readonly entries?: string;
  };

type Obtained = Found & { readonly offer: Offer };

/** Makes usable the first offer that is this build, and remembers where it is for runs with no mirror. */
export async function obtain(
  build: Build,
  offers: readonly Offer[],
  context: InstallContext,
): Promise<Obtained> {
  const { cache } = context;
  const checkable = offers.filter(({ kind }) => kind !== "folder" || build.hash || !build.archive);
  if (checkable.length === 0) {
    throw new PravoError("failed", {
      summary: `${LOCK_FILE} pins the archive of ${build.source} ${build.version} for ${PLATFORM}, and the mirror has it only unpacked`,
      next: "Put its zip archive in the mirror, as `tofu providers mirror` does, and run `pravo init`.",
    });
  }

  const others: string[] = [];
  for (const offer of checkable) {
    const found = await take(build, offer, context);
    if (fits(build, found)) {
      for (const digest of [found.archive, found.entries])
        if (digest) await cache.write("archives", digest, Buffer.from(found.hash));
      await cache.remember(build, found);
      return { ...found, offer };
    }
    others.push(`${offer.place}: ${build.hash ? found.hash : (found.archive ?? "")}`);
  }
  throw differs(build, others);
}

/** The files decide where they are pinned, since a mirror may have packed them anew. */
function fits(pinned: Digests, found: Found): boolean {
  if (pinned.hash) return pinned.hash === found.hash || pinned.hash === found.entries;
  return !pinned.archive || pinned.archive === found.archive;
}

async function take(build: Build, offer: Offer, context: InstallContext): Promise<Found> {
  const { cache, installing } = context;

  /** Another root may have unpacked it already. */
  async function cached({ hash, archive }: Digests) {
    const known = await cache.hashOfFiles(archive ? { archive } : { hash });
    const folder = known === undefined ? undefined : await ifPresent(cache.hash(cache.pathOf(known)));
    const found = folder?.hash === known && folder && { ...folder, archive };
    return found && fits(build, found) ? found : undefined;
  }

  async function unpack(file: FileHandle, promised: Digests = {}) {
    const archive = `zh:${await hashFile(file)}`;
    expectPromised(offer, promised.archive, archive);
    const { hashEntries, unzip } = await import("./unzip.ts");
    let entries: string | undefined;

    async function checked(hash: string): Promise<Found> {
      if ([promised.hash, build.hash].some((expected) => expected && expected !== hash))
        entries ??= await hashEntries(file);
      if (promised.hash !== entries) expectPromised(offer, promised.hash, hash);
      return { path: cache.pathOf(hash), hash, archive, entries };
    }

    const known = await cached({ archive });
    if (known) return checked(known.hash);
    const hash = await cache.add(
      (folder) => unzip(file, offer.place, folder, installing?.signal),
      async (hash) => fits(build, await checked(hash)),
    );
    return checked(hash);
  }

  async function download(remote: Remote, file: FileHandle) {
    const { source, version } = build;
    let received = 0;
    await remote.download(async (chunk, position, size) => {
      await file.write(chunk, 0, chunk.length, position);
      received = position + chunk.length;
      installing?.onDownload?.({ source, version, received, size });
    });
    await file.truncate(received);
    const found = await unpack(file, remote.promised);
    if (fits(build, found)) installing?.onDownload?.({ source, version, received, checked: remote.checked });
    return found;
  }

  if (offer.kind === "download")
    return (
      (await cached(offer.promised)) ?? using(await cache.anonymousFile(), (file) => download(offer, file))
    );
  return offer.kind === "folder" ? cache.hash(offer.place) : using(await open(offer.place), unpack);
}

function expectPromised({ place }: Offer, promised: string | undefined, found: string): void {
  if (promised === undefined || promised === found) return;
  throw new PravoError("failed", {
    summary: `the archive ${place} does not match its published checksum, and was not installed`,
    detail: `published:  ${promised}\ndownloaded: ${found}`,
    next: "It was damaged or tampered with. Run `pravo init` again, and tell whoever serves it if this repeats.",
  });
}
