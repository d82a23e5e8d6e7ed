import {
  listSome,
  reachable,
  reversed,
  visibleChanges,
  type Address,
  type Examined,
} from "../../../kernel/host.ts";
import type { Action, Claim, Resource } from "../documents.ts";
import type { StateView } from "../state-view.ts";

/** The resources of the state and their edges. With a plan, also those it adds, and its blast radius. */
export class ResourceGraph {
  /** In address order. */
  readonly addresses: readonly Address[];
  readonly changes: ReadonlyMap<Address, { action: Action; type: string; edges: readonly Address[] }>;
  readonly #blast: ReadonlySet<Address>;
  readonly #holders = new Map<Address, StateView["claims"][number]>();
  readonly #dependents: (address: Address) => readonly Address[];

  constructor(
    private readonly stateView: StateView,
    highlighted?: Examined,
  ) {
    const changes = highlighted
      ? visibleChanges(highlighted.plan).filter(({ action }) => action !== "read")
      : [];
    this.changes = new Map(changes.map((change) => [change.address, change]));
    this.addresses = [...new Set([...stateView.resources.keys(), ...this.changes.keys()])].sort();
    this.#dependents = reversed(this.addresses, (address) => this.dependenciesOf(address));
    this.#blast = reachable(this.changes.keys(), this.#dependents);
    for (const claim of stateView.claims)
      for (const address of claim.exclusive) this.#holders.set(address, claim);
  }

  has(address: Address): boolean {
    return this.stateView.resources.has(address) || this.changes.has(address);
  }

  dependenciesOf(address: Address): Address[] {
    const edges = [this.stateView.resources.get(address), this.changes.get(address)].flatMap(
      (known) => known?.edges ?? [],
    );
    return [...new Set(edges)].filter((edge) => this.has(edge));
  }

  dependentsOf(address: Address): readonly Address[] {
    return this.#dependents(address);
  }

  resource(address: Address): Resource {
    const recorded = this.stateView.resources.get(address);
    const change = this.changes.get(address);
    const holder = this.#holders.get(address);
    const { changed, tainted, interrupted, drift } = recorded ?? {};
    return {
      addr: address,
      type: recorded?.type ?? change?.type ?? "",
      changed: changed ? { actor: changed.actor, time: changed.time } : null,
      drifted: drift !== undefined,
      unsettled: interrupted ? "interrupted" : tainted ? "tainted" : null,
      claim: holder ? { actor: holder.actor, kind: holder.kind } : null,
      impact: change?.action ?? (this.#blast.has(address) ? "affected" : null),
    };
  }
}

export function claimOf(claim: StateView["claims"][number], { redact }: StateView): Claim {
  const { id, kind, actor, reason, command, plan = null, since, exclusive } = claim;
  return { id, kind, actor, reason: redact(reason ?? command), plan, since, writes: listSome(exclusive, 3) };
}
