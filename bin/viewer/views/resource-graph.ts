import {
  ensure,
  listSome,
  reachable,
  reversed,
  visibleChanges,
  type Address,
  type Examined,
} from "../../../kernel/host.ts";
import type { Action, Claim, Resource } from "../documents.ts";
import type { StateView } from "../state-view.ts";
import { Outline } from "./outline.ts";
import { naturally } from "./paging.ts";

const graphs = new WeakMap<StateView, WeakMap<object, ResourceGraph>>();

/**
 * The resources of the state and their edges, and those that are being created. With a plan, also those it adds,
 * and its blast radius. Whatever takes a pass over all of them is worked out on first use.
 */
export class ResourceGraph {
  readonly changes: ReadonlyMap<Address, { action: Action; type: string; edges: readonly Address[] }>;
  /** Those that have any mark. */
  readonly marked: ReadonlySet<Address>;
  readonly #blast: ReadonlySet<Address>;
  readonly #holders = new Map<Address, StateView["claims"][number]>();
  #addresses: readonly Address[] | undefined;
  #outline: Outline | undefined;
  #dependents: ((address: Address) => readonly Address[]) | undefined;

  /** The same one for as long as these readings stand. */
  static of(stateView: StateView, highlighted?: Examined): ResourceGraph {
    const known = ensure(graphs, stateView, () => new WeakMap<object, ResourceGraph>());
    return ensure(known, highlighted ?? stateView, () => new ResourceGraph(stateView, highlighted));
  }

  private constructor(
    readonly stateView: StateView,
    highlighted?: Examined,
  ) {
    const changes = highlighted
      ? visibleChanges(highlighted.plan).filter(({ action }) => action !== "read")
      : [];
    this.changes = new Map(changes.map((change) => [change.address, change]));
    for (const claim of stateView.claims)
      for (const address of claim.exclusive) this.#holders.set(address, claim);
    this.#blast = reachable(this.changes.keys(), (address) => this.dependentsOf(address));
    this.marked = new Set([...stateView.troubled, ...this.#holders.keys(), ...this.#blast]);
  }

  /** As people sort. */
  get addresses(): readonly Address[] {
    return (this.#addresses ??= this.#list());
  }

  get outline(): Outline {
    return (this.#outline ??= new Outline(this.addresses, this.stateView.addressing));
  }

  has(address: Address): boolean {
    return this.stateView.resources.has(address) || this.marked.has(address);
  }

  dependenciesOf(address: Address): Address[] {
    return this.#edgesOf(address)
      .filter((edge) => this.has(edge))
      .sort(naturally);
  }

  /** In the order of `addresses`. */
  dependentsOf(address: Address): readonly Address[] {
    return (this.#dependents ??= reversed(this.addresses, (each) => this.#edgesOf(each)))(address);
  }

  typeOf(address: Address): string {
    const known = this.stateView.resources.get(address) ?? this.changes.get(address);
    return (known ?? this.stateView.standingOf(address)).type ?? "";
  }

  resource(address: Address): Resource {
    const holder = this.#holders.get(address);
    const { changed, tainted, interrupted, drifted } = this.stateView.standingOf(address);
    return {
      addr: address,
      type: this.typeOf(address),
      exists: this.stateView.resources.has(address),
      changed: changed ? { actor: changed.actor, time: changed.time } : null,
      drifted,
      unsettled: interrupted ? "interrupted" : tainted ? "tainted" : null,
      claim: holder ? { actor: holder.actor, kind: holder.kind } : null,
      impact: this.changes.get(address)?.action ?? (this.#blast.has(address) ? "affected" : null),
    };
  }

  #edgesOf(address: Address): readonly Address[] {
    const recorded = this.stateView.resources.get(address)?.edges ?? [];
    const planned = this.changes.get(address)?.edges;
    return planned ? [...new Set([...recorded, ...planned])] : recorded;
  }

  #list(): Address[] {
    const { resources, troubled } = this.stateView;
    const others = new Set([...troubled, ...this.#holders.keys(), ...this.changes.keys()]);
    return [...resources.keys(), ...[...others].filter((other) => !resources.has(other))].sort(naturally);
  }
}

export function claimOf(claim: StateView["claims"][number], { redact }: StateView): Claim {
  const { id, kind, actor, reason, command, plan = null, since, exclusive } = claim;
  return { id, kind, actor, reason: redact(reason ?? command), plan, since, writes: listSome(exclusive, 3) };
}
