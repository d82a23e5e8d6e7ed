import pLimit from "p-limit";
import type { Address } from "../../model/address.ts";
import type { Snapshot } from "../../state/snapshot.ts";
import type { State } from "../../state/state.ts";

/** Each part takes a few requests, so after this many the whole index is cheaper. */
const MOST_PARTS = 8;

/** The state, of which no more is read than a question needs. */
export class Records {
  readonly #parts: Snapshot[];
  readonly #inTurn = pLimit(1);

  constructor(
    private readonly state: State,
    atHand?: Snapshot,
  ) {
    this.#parts = atHand ? [atHand] : [];
  }

  /** A snapshot that has the record at this address, if there is one. */
  around(address: Address): Promise<Snapshot> {
    const covers = ({ beyond, records }: Snapshot) =>
      !beyond || records.has(address) || beyond.ranges.some(([from, to]) => from <= address && address <= to);
    return this.#find(covers, () =>
      this.state.snapshot(this.#parts.length < MOST_PARTS ? { ranges: [[address, address]] } : {}),
    );
  }

  whole(): Promise<Snapshot> {
    return this.#find(
      ({ beyond }) => !beyond,
      () => this.state.snapshot(),
    );
  }

  #find(isEnough: (part: Snapshot) => boolean, read: () => Promise<Snapshot>): Promise<Snapshot> {
    return this.#inTurn(async () => {
      const known = this.#parts.find(isEnough);
      if (known) return known;
      const part = await read();
      this.#parts.unshift(part);
      return part;
    });
  }
}
