import { PravoError } from "../model/diagnostics.ts";
import { digestOf } from "../model/digest.ts";
import { mapLimited } from "../model/schedule.ts";
import { distinctPaths } from "../model/secrets/sensitivity.ts";
import { listSome } from "../model/words.ts";
import type { Holdings } from "../ports/custody.ts";
import type { Spelling } from "../ports/language.ts";
import { transact } from "../run/claiming.ts";
import { interruption, type Workspace } from "../run/workspace.ts";
import type { Snapshot } from "../state/snapshot.ts";

/**
 * Records resources that exist already, and calls no provider. It overwrites no record and skips those that
 * it wrote before, so a run that was cut short can be repeated. `onBegin` is awaited before the first write.
 */
export async function adopt(
  workspace: Workspace,
  estate: Holdings,
  { lockTimeout, onBegin }: { readonly lockTimeout?: number; readonly onBegin: () => Promise<void> },
): Promise<void> {
  const exclusive = [...estate.resources.keys()].sort();
  await transact(workspace, { kind: "edit", exclusive, shared: [] }, lockTimeout, async (transaction) => {
    const { snapshot } = transaction;
    refuseTaken(estate, snapshot, workspace.language.spell);
    const resources = [...estate.resources].filter(([address]) => !snapshot.resources.has(address));
    const outputs = [...estate.outputs].filter(([address]) => !snapshot.outputs.has(address));
    await onBegin();
    if (resources.length + outputs.length === 0) return;

    await transaction.begin([...resources, ...outputs].map(([address]) => address));
    await mapLimited(resources, async ([address, resource]) => {
      if (workspace.interrupted) throw interruption();
      await transaction.restate(address, { resource, outcome: "imported" });
    });
    await mapLimited(outputs, ([address, { value, sensitive, type }]) =>
      transaction.writeOutput(address, { value, sensitive: distinctPaths(sensitive), type }),
    );
  });
}

function refuseTaken({ resources, outputs }: Holdings, snapshot: Snapshot, spell: Spelling): void {
  const differs = (a: unknown, b: unknown) => a !== undefined && digestOf(a) !== digestOf(b);
  const taken = [
    ...[...resources].filter(([address, { origin, attributes }]) => {
      const held = snapshot.resources.get(address);
      if (!held) return false;
      // One that has no hash is as an earlier run left it.
      return (
        differs(held.origin ?? null, origin) || (held.hash !== null && differs(held.attributes, attributes))
      );
    }),
    ...[...outputs].filter(([address, { value }]) => differs(snapshot.outputs.get(address)?.value, value)),
  ];
  if (taken.length === 0) return;
  throw new PravoError("failed", {
    summary: `the state already holds something else at ${listSome(taken.map(([address]) => address))}`,
    next: `Import into another root, or first free these addresses with ${spell("from")} or "pravo state rm".`,
  });
}
