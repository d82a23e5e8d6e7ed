import type { Address } from "../model/address.ts";
import { entryOf } from "../model/collections.ts";
import type { Diagnostic } from "../model/diagnostics.ts";
import { namesakesAmong, namingOf } from "../model/plan/names.ts";
import { listSome } from "../model/words.ts";
import type { Spelling } from "../ports/language.ts";
import type { ProviderPackage } from "../ports/provider.ts";
import type { PlanContext } from "./context.ts";
import type { Removals } from "./removals.ts";

const LEFT_BEHIND = {
  summary: "it seems gone, but was looked for with other provider settings than it was applied with",
  next: "If it still exists, creating it again leaves the old object unmanaged. Destroy that first, under the old settings.",
};

/** Warns of each change that may cost an object in a way that is easy to miss. */
export function hazardsOf(
  { drafts, heldBack }: Removals,
  { snapshot, refresher, workspace }: PlanContext,
  packages: readonly ProviderPackage[],
): Diagnostic[] {
  const { spell } = workspace.language;
  const held = heldBack.map((address) => [address, entryOf(snapshot.resources, address)] as const);
  const namesakesOf = namesakesAmong(
    held,
    namingOf(
      held.map(([, object]) => object),
      packages,
    ),
  );
  return [...drafts.values()].flatMap((draft) => {
    const { action, address } = draft;
    if (action !== "create" && action !== "replace") return [];
    if (action === "create" && refresher.wasReadElsewhere(address)) return { address, ...LEFT_BEHIND };
    if (action === "replace" && draft.import !== undefined) return doomedImport(address, spell);
    const namesakes = namesakesOf(draft);
    return namesakes.length > 0 ? takenEarly(address, namesakes, spell) : [];
  });
}

function doomedImport(address: Address, spell: Spelling): Diagnostic {
  return {
    address,
    summary: "the object that it imports will be destroyed and replaced",
    next: `To keep it, make the spec match the object, or list what differs in ${spell("ignore_changes")}.`,
  };
}

function takenEarly(address: Address, namesakes: readonly Address[], spell: Spelling): Diagnostic {
  return {
    address,
    summary: `it takes the name of ${listSome(namesakes)}, which waits for a deferred part and may be destroyed later`,
    next: `If they are one object, that would remove this one too. Add ${spell("from")}, or make this change in a later apply.`,
  };
}
