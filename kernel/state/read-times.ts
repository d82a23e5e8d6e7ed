import type { Address } from "../model/address.ts";
import { is, type Shape } from "../model/format.ts";
import type { Timestamp } from "../model/time.ts";
import { READS } from "../ports/keys.ts";
import { unlessOvertaken } from "../ports/store.ts";
import type { Objects, Versioned } from "./objects.ts";

interface Stored {
  readonly reads: Readonly<Record<Address, Timestamp>>;
}

export const READ_TIMES: Shape<Stored> = { reads: is.struct };

/** When each real object was last read, as that stood when this run began. */
export class ReadTimes {
  private constructor(
    private readonly objects: Objects,
    private readonly stored: Versioned<Stored> | undefined,
  ) {}

  static async load(objects: Objects): Promise<ReadTimes> {
    return new ReadTimes(objects, await objects.read(READ_TIMES, READS));
  }

  of(address: Address): Timestamp | undefined {
    const reads = this.stored?.data.reads;
    return reads && Object.hasOwn(reads, address) ? reads[address] : undefined;
  }

  /** Merges with what other runs wrote meanwhile, and drops the resources that are gone. */
  async save(times: ReadonlyMap<Address, Timestamp>, isGone: (address: Address) => boolean): Promise<void> {
    const merged = (current: Stored | undefined): Stored => {
      // With no prototype, any address is an ordinary key.
      const reads = Object.create(null) as Record<Address, Timestamp>;
      for (const [address, time] of Object.entries(current?.reads ?? {}) as [Address, Timestamp][])
        if (!isGone(address)) reads[address] = time;
      for (const [address, time] of times) if (time > (reads[address] ?? "")) reads[address] = time;
      return { reads };
    };
    const { objects, stored } = this;
    // Mostly nobody has, and the document need not be fetched again.
    if (!(await unlessOvertaken(objects.write(READS, merged(stored?.data), stored))))
      await objects.update(READ_TIMES, READS, merged);
  }
}
