import type { Address } from "../model/address.ts";
import { PravoError } from "../model/diagnostics.ts";
import { differences, isAlike, wholePaths } from "../model/differences.ts";
import { withParts } from "../model/merging.ts";
import { digestOf } from "../model/digest.ts";
import { formatPath } from "../model/path.ts";
import { protectionOf, type Change } from "../model/plan/change.ts";
import { departure, fromPlanned } from "../model/planned.ts";
import type { RemoteObject, Resource } from "../model/record.ts";
import type { Block } from "../model/schema.ts";
import { secretPaths, upToSecrets } from "../model/secrets/sensitivity.ts";
import { attributeOf, isComputedOnly } from "../model/types.ts";
import { equal, valueAt, type Attributes } from "../model/value.ts";
import { listSome } from "../model/words.ts";
import type { Declaration } from "../planning/declaration.ts";
import type { Proposal } from "../ports/provider.ts";
import type { Workspace } from "../run/workspace.ts";

// Apply does what was shown, or nothing. These checks come before each provider call that changes anything.

export type Declared = Extract<Change, { after: unknown }>;

export function requireSameDeclaration(change: Declared, { reads, shown }: Declaration): void {
  const planned = new Set(change.reads);
  const unplanned = reads.filter((address) => !planned.has(address));
  if (unplanned.length > 0)
    throw departed(change.address, `it now reads ${listSome(unplanned)}, which the plan did not show`);

  const { value } = fromPlanned(change.config);
  // A data source waits in order to read what came out, which with some providers need not be what was planned.
  // Its secrets still bind, since a plan does not carry those that come from the environment.
  for (const part of change.action === "read" ? secretPaths(change.config) : [[]]) {
    const inner = departure(valueAt(value, part) ?? null, valueAt(shown.value, part) ?? null);
    if (!inner) continue;
    const input = upToSecrets([[...part, ...inner]], change.config, shown)
      .map(formatPath)
      .join();
    throw departed(change.address, `its input ${input} is no longer what the plan showed`);
  }
}

/** A protection stays unless the plan showed that it is lifted. The hash then differs, so the next plan does show it. */
export function keepingProtection(
  declaration: Declaration,
  change: Change,
  recorded: Resource | undefined,
  workspace: Workspace,
): Declaration {
  const { lifecycle, hash } = declaration;
  if (!recorded?.preventDestroy || lifecycle.preventDestroy !== false || protectionOf(change) === "lifted")
    return declaration;
  workspace.warn({
    address: change.address,
    summary: "it keeps its prevent_destroy, since the plan did not show that the spec lifts it",
    next: 'Run "pravo plan" again to lift it.',
  });
  return {
    ...declaration,
    lifecycle: { ...lifecycle, preventDestroy: true },
    hash: hash && digestOf([hash]),
  };
}

/** What the plan showed, with `current`'s values where the object has moved on and the plan left it alone. */
export function expectedOf(change: Declared, schema: Block, current: RemoteObject | null): Attributes {
  const shown = fromPlanned(change.after).value;
  if (!current || !("prior" in change)) return shown;
  const { attributes } = change.prior;
  const moved = wholePaths(schema, differences(schema, attributes, current.attributes, []));
  const leftAlone = moved.filter((path) => equal(valueAt(shown, path), valueAt(attributes, path)));
  return withParts(shown, current.attributes, leftAlone);
}

export function requireSameProposal(change: Declared, shown: Attributes, { action, after }: Proposal): void {
  const allowed = change.action === "update" ? ["update", "none"] : ["create"];
  if (!allowed.includes(action)) {
    throw departed(
      change.address,
      `its provider now plans to ${action} it, where the plan showed "${change.action}"`,
    );
  }
  const path = change.provisional ? undefined : departure(shown, after);
  const [where] = path ? upToSecrets([path], change.after) : [];
  if (where)
    throw departed(
      change.address,
      `its provider now plans another ${formatPath(where)} than the plan showed`,
    );
}

/** False if the provider returned something else than it planned, in an attribute that a spec can set. */
export function cameOutAsPlanned(schema: Block, { after }: Proposal, { attributes }: RemoteObject): boolean {
  return Object.entries(after ?? {}).every(
    ([name, planned]) =>
      isComputedOnly(attributeOf(schema, name)) ||
      !departure(planned, attributes[name]) ||
      isAlike(planned, attributes[name] ?? null, attributeOf(schema, name)?.type),
  );
}

export function departed(address: Address, summary: string): PravoError {
  return new PravoError("stale", { address, summary, next: 'Run "pravo plan" again.' });
}
