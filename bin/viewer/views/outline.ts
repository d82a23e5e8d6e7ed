import { ensure, type Address, type Addressing } from "../../../kernel/host.ts";

/** A module, a struct or a list: whatever the language puts addresses under. */
export interface Branch {
  readonly address: Address;
  readonly parent: Branch | undefined;
  readonly entries: (Branch | Address)[];
  /** How many resources lie in it, at any depth. */
  size: number;
}

/** Addresses in the groups that their language gives them. Each group keeps the order in which they came. */
export class Outline {
  readonly #top: Branch = { address: "" as Address, parent: undefined, entries: [], size: 0 };
  /** Null for the start of an address that is no address itself, such as `module.app.aws_vpc`. */
  readonly #groups = new Map<string, Branch | null>();

  constructor(
    addresses: readonly Address[],
    private readonly addressing: Addressing,
  ) {
    for (const address of addresses) {
      const home = this.#homeOf(address);
      home.entries.push(address);
      for (let group: Branch | undefined = home; group; group = group.parent) group.size++;
    }
  }

  /** Of a group, or of the whole. Whatever is alone in a group stands in its place, so no fold hides just another. */
  entriesOf(group?: Address): (Branch | Address)[] {
    const found = group === undefined ? this.#top : this.#groups.get(group);
    const branch = found && standIn(found);
    if (!branch) return [];
    return typeof branch === "string" ? [branch] : branch.entries.map(standIn);
  }

  /** The groups that one of the addresses lies in, the innermost first. */
  groupsOf(address: Address): Branch[] {
    const groups = [];
    for (let group = this.#homeOf(address); group.parent; group = group.parent) groups.push(group);
    return groups;
  }

  #homeOf(address: Address): Branch {
    for (let end = address.length - 1; end > 0; end--) {
      const start = address.slice(0, end) as Address;
      const group = this.addressing.isUnder(address, start) && this.#groupAt(start);
      if (group) return group;
    }
    return this.#top;
  }

  #groupAt(address: Address): Branch | null {
    return ensure(this.#groups, address, () => {
      if (this.addressing.parse(address) !== address) return null;
      const parent = this.#homeOf(address);
      const group = { address, parent, entries: [], size: 0 };
      parent.entries.push(group);
      return group;
    });
  }
}

function standIn(entry: Branch | Address): Branch | Address {
  const only = typeof entry !== "string" && entry.entries.length === 1 && entry.entries[0];
  return only ? standIn(only) : entry;
}

/** The groups that an address lies in, the outermost first. */
export function groupsAround(address: Address, addressing: Addressing): Address[] {
  return new Outline([address], addressing)
    .groupsOf(address)
    .map((group) => group.address)
    .reverse();
}
