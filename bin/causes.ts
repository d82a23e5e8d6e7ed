import {
  listSome,
  makePlan,
  outlineSpec,
  PravoError,
  reachable,
  sortedSet,
  suggestAddress,
  type Address,
  type PlanOptions,
  type Visible,
  type Workspace,
} from "../kernel/host.ts";

export interface Cause {
  readonly address: Address;
  /** "none" when only its record changes. */
  readonly action: Visible["action"] | "none";
  readonly reasons: readonly string[];
  readonly causes: readonly Address[];
}

/** The change to `address`, then those that brought it about, nearest first. Empty if it does not change. */
export async function explain(
  workspace: Workspace,
  address: Address,
  options: PlanOptions,
): Promise<Cause[]> {
  const plan = await makePlan(workspace, { ...options, noWrite: true, advisory: true });
  const changes = new Map(plan.changes.map((change) => [change.address, change]));
  if (plan.waiting.includes(address)) {
    return [{ address, action: "none", reasons: ["it waits for a deferred part of the spec"], causes: [] }];
  }
  if (!changes.has(address)) await requireKnown(workspace, address);

  return [...reachable([address], (effect) => changes.get(effect)?.causes ?? [])]
    .flatMap((link) => changes.get(link) ?? [])
    .map(({ address, action, reasons, causes }) => ({
      address,
      action: action === "record" ? "none" : action === "retire" ? "delete" : action,
      reasons,
      causes,
    }));
}

async function requireKnown(workspace: Workspace, address: Address): Promise<void> {
  const { resources } = await (await workspace.state()).snapshot();
  if (resources.has(address)) return;
  const { nodes } = await outlineSpec(workspace);
  if (nodes.some((node) => node.address === address && node.kind === "data")) return;
  const all = sortedSet([
    ...resources.keys(),
    ...nodes.flatMap((node) => ("type" in node ? node.address : [])),
  ]);
  const inside = all.filter(
    (other) => other !== address && workspace.language.addresses.isUnder(other, address),
  );
  throw new PravoError("failed", {
    summary: `${address} is a resource of neither the spec nor the state`,
    next:
      inside.length > 0
        ? `It is a group of: ${listSome(inside)}.`
        : (suggestAddress(address, all) ?? '"pravo graph" lists the addresses.'),
  });
}
