import type { Address } from "../model/address.ts";
import { sha256 } from "../model/digest.ts";
import { SETTLED } from "../ports/keys.ts";
import { unlessOvertaken, type Store, type Version } from "../ports/store.ts";
import { withoutPreamble, withPreamble } from "./index-format.ts";
import type { StoredIndex } from "./stored-index.ts";

/** What an apply found when it compared the spec with the records. Only a large state has it. */
export interface Settled {
  /** The records that it saw: a digest of the index's shards, and the versions of all others. */
  readonly shards: string;
  readonly front: readonly (readonly [key: string, address: Address, version: Version])[];
  readonly versions: readonly (readonly [source: string, version: string])[];
  /** A digest of the settings of each declared provider, without the secret ones. */
  readonly providers: readonly (readonly [Address, string | null])[];
  /** All that a plan would not have left alone. */
  readonly doubts: readonly Address[];
  /** Some resource may have a refresh age of its own. */
  readonly hasOwnAges?: true;
  /** The language's own. */
  readonly notes: string;
}

export class SettledCache {
  #found: Promise<{ settled?: Settled; hash?: string; version: Version | "absent" }> | undefined;

  constructor(
    private readonly store: Store,
    private readonly index: StoredIndex,
  ) {}

  /** Undefined if it is absent or damaged. */
  async read(): Promise<Settled | undefined> {
    return (await this.index.front()).catalog && (await this.#fetch()).settled;
  }

  /** Leaves what another run has written meanwhile, which is no less true. */
  async write(settled: Settled): Promise<void> {
    const { notes, ...preamble } = settled;
    const body = withPreamble(preamble, Buffer.from(notes));
    const [found, hash] = [await this.#fetch(), headerOf(body)];
    if (found.settled && found.hash === hash) return;
    const version = await unlessOvertaken(this.store.put(SETTLED, body, found.version));
    this.#found = version && Promise.resolve({ settled, hash, version });
  }

  #fetch() {
    return (this.#found ??= this.store.get(SETTLED).then((found) => {
      if (!found) return { version: "absent" as const };
      const { preamble, rest } = withoutPreamble(found.body);
      const settled = preamble
        ? ({ ...preamble, notes: new TextDecoder().decode(rest) } as Settled)
        : undefined;
      return { settled, hash: headerOf(found.body), version: found.version };
    }));
  }
}

/** The first line stands for all the rest. */
const headerOf = (body: Uint8Array) => sha256(body.subarray(0, body.indexOf(0x0a)));
