import type { Address } from "../model/address.ts";
import type { Plan } from "../model/plan/plan.ts";
import type { Attributes, Marked } from "../model/value.ts";
import type { Evaluated, ProviderNode, SpecNode } from "../ports/spec.ts";

/** What a spec says of its providers, and neither a plan nor a record holds. */
export interface DeclaredProviders {
  readonly settings: ReadonlyMap<Address, { node: ProviderNode; config: Marked<Attributes> }>;
  /** The provider of each resource that the plan changes. */
  readonly owners: ReadonlyMap<Address, ProviderNode>;
}

/** For the plans that this run has made. The list of changes is what every copy of a plan shares. */
export const providersWalked = new WeakMap<Plan["changes"], DeclaredProviders>();

export function declaredProviders(
  nodes: ReadonlyMap<Address, SpecNode>,
  evaluate: (address: Address) => Evaluated,
  changes: Plan["changes"],
): DeclaredProviders {
  const settings = new Map<Address, { node: ProviderNode; config: Marked<Attributes> }>();
  for (const node of nodes.values())
    if (node.kind === "provider") settings.set(node.address, { node, config: evaluate(node.address).config });
  const owners = new Map<Address, ProviderNode>();
  for (const { address } of changes) {
    const node = nodes.get(address);
    if (node?.kind === "resource") owners.set(address, node.provider);
  }
  return { settings, owners };
}
