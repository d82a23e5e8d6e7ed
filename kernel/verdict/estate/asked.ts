import type { Address } from "../../model/address.ts";
import type { Plan } from "../../model/plan/plan.ts";
import type { Reads } from "../../state/queries.ts";

/** What hooks asked of the estate when a plan was previewed, by its changes: the best guess at what they will ask next. */
export const previewed = new WeakMap<Plan["changes"], Reads>();

/** What hooks have asked of the estate so far. It only grows. */
export class Asked {
  private readonly addresses: Set<Address>;
  readonly types: Set<string>;
  readonly dependents: Set<Address>;
  /** A hook has taken `estate` from its event, whether or not it had a question this time. */
  isUsed: boolean;

  constructor(
    earlier?: Reads,
    /** Whether the apply claims this address whatever is asked. */
    private readonly isHeld: (address: Address) => boolean = () => false,
  ) {
    this.addresses = new Set(earlier?.addresses);
    this.types = new Set(earlier?.types);
    this.dependents = new Set(earlier?.dependents);
    this.isUsed = earlier !== undefined;
  }

  note(address: Address): void {
    if (!this.isHeld(address)) this.addresses.add(address);
  }

  /** Rises with all that is new. */
  get extent(): number {
    return Number(this.isUsed) + this.addresses.size + this.types.size + this.dependents.size;
  }

  get reads(): Reads {
    const { addresses, types, dependents } = this;
    return { addresses: [...addresses].sort(), types: [...types].sort(), dependents: [...dependents].sort() };
  }
}
