import { PravoError } from "../model/diagnostics.ts";
import { decode, FormatError, type Shape } from "../model/format.ts";
import { toJson } from "../model/json.ts";
import { mapLimited } from "../model/schedule.ts";
import { formatAt, formatOf, isDisposable } from "../ports/keys.ts";
import type { Runtime } from "../ports/runtime.ts";
import { unlessOvertaken, VersionConflict, type Listed, type Store, type Version } from "../ports/store.ts";

/** A document of the state, and the version that its next write must expect. */
export interface Versioned<T> extends Listed {
  readonly data: T;
}

/** One that was just read or written, so that its very bytes are at hand. */
export interface Fetched<T> extends Versioned<T> {
  readonly body: Uint8Array;
  readonly signer?: string;
}

const encoder = new TextEncoder();
const decoder = new TextDecoder();
const MAX_ATTEMPTS = 50;
/** How an encrypted object begins. */
const SEALED = "pravo sealed ";

/** Typed JSON documents on a store. Every write is conditional, and survives the loss of its reply. */
export class Objects {
  constructor(
    readonly store: Store,
    private readonly runtime: Runtime,
  ) {}

  /** Other files, such as an editor's backups, are none of ours. */
  async list(prefix: string): Promise<Listed[]> {
    return (await this.store.list(prefix)).filter(({ key }) => key.endsWith(".json"));
  }

  async read<T>(shape: Shape<T>, key: string): Promise<Fetched<T> | undefined> {
    const found = await this.store.get(key);
    if (!found) return undefined;
    try {
      const text = decoder.decode(found.body);
      if (text.startsWith(SEALED)) throw this.#sealed(key);
      return { key, ...found, data: decode(shape, text, formatAt(key)) };
    } catch (error) {
      throw error instanceof FormatError ? this.unreadable(key, error) : error;
    }
  }

  /** Leaves out what was deleted since it was listed. */
  async readEach<T>(shape: Shape<T>, listed: readonly Pick<Listed, "key">[]): Promise<Fetched<T>[]> {
    const found = await mapLimited(listed, ({ key }) => this.read(shape, key));
    return found.filter((object) => object !== undefined);
  }

  async readAll<T>(shape: Shape<T>, prefix: string): Promise<Fetched<T>[]> {
    return this.readEach(shape, await this.list(prefix));
  }

  /** Throws `VersionConflict` if someone else has written since `previous`. */
  async write<T extends object>(
    key: string,
    document: T,
    previous: Versioned<T> | undefined,
  ): Promise<Fetched<T>> {
    const format = formatOf(key, document);
    const data = Object.assign({ format }, document, { format, writeId: this.runtime.randomId() });
    const body = encoder.encode(`${toJson(data, { indent: true })}\n`);
    return { key, data, body, version: await this.#put(key, body, previous) };
  }

  /** Reads, changes and writes until no other writer comes between. `change` returns undefined to write nothing. */
  async update<T extends object>(
    shape: Shape<T>,
    key: string,
    change: (current: T | undefined) => T | undefined,
  ): Promise<Fetched<T> | undefined> {
    for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      const current = await this.read(shape, key);
      const next = change(current?.data);
      if (!next) return current;
      const written = await unlessOvertaken(this.write(key, next, current));
      if (written) return written;
    }
    throw new PravoError("failed", {
      summary: `${key} in ${this.store.location} keeps changing under other writers`,
      next: "Run the command again.",
    });
  }

  /** Leaves the object if it has been written since, where the store can tell. */
  async remove({ key, version }: Listed): Promise<void> {
    await unlessOvertaken(this.store.delete(key, version));
  }

  unreadable(key: string, cause: FormatError): PravoError {
    const { message, isNewer } = cause;
    const remedy = isDisposable(key)
      ? "Delete that object while no apply runs. No record is lost with it."
      : 'Restore that object from a backup, as with "pravo state push", or from an earlier version. pravo will not overwrite it.';
    return new PravoError(
      "bad-state",
      {
        summary: `${key} in ${this.store.location} ${message}`,
        next: isNewer ? "Upgrade pravo." : remedy,
      },
      { cause },
    );
  }

  #sealed(key: string): PravoError {
    return new PravoError("bad-state", {
      summary: `${key} in ${this.store.location} is sealed, though the state was not when this run opened it`,
      next: "Run the command again. If it fails alike, the state has lost its seal.json: restore that from a backup.",
    });
  }

  async #put(key: string, body: Uint8Array, previous: Versioned<object> | undefined): Promise<Version> {
    try {
      return await this.store.put(key, body, previous?.version ?? "absent");
    } catch (error) {
      if (!(error instanceof VersionConflict)) throw error;
      const current = await this.store.get(key);
      if (!current) throw error;
      const found = decoder.decode(current.body);
      // The write landed, its reply was lost, and the retry met the write itself.
      if (found === decoder.decode(body)) return current.version;
      // The same document under a new version: it was copied or touched, not changed.
      if (previous && current.version !== previous.version && found.includes(writeIdOf(previous.data))) {
        return this.#put(key, body, { ...previous, version: current.version });
      }
      throw error;
    }
  }
}

function writeIdOf(data: object): string {
  return `"writeId": "${String((data as { writeId?: string }).writeId)}"`;
}

/** An object of a newer format is not damaged. */
function isDamage(error: unknown): boolean {
  return error instanceof Error && error.cause instanceof FormatError && !error.cause.isNewer;
}

export function unlessDamaged<T>(reading: Promise<T>): Promise<T | undefined> {
  return reading.catch((error: unknown) => {
    if (isDamage(error)) return undefined;
    throw error;
  });
}
