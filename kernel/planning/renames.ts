import { ensure } from "../model/collections.ts";
import type { Diagnostic } from "../model/diagnostics.ts";
import type { Draft } from "../model/plan/change.ts";
import { fromPlanned } from "../model/planned.ts";
import { equal, isAttributes, isList, partOf, partsOf, UNKNOWN, type Value } from "../model/value.ts";
import type { Spelling } from "../ports/language.ts";
import type { Snapshot } from "../state/snapshot.ts";

/** Each create is compared with every delete of its type, so only the first few are. */
const MOST_COMPARED = 50;
const MOST_HINTS = 5;

type Delete = Extract<Draft, { action: "delete" }>;

/** Points out each create whose inputs fit exactly one object that the same plan deletes. */
export function renameHints(
  drafts: readonly Draft[],
  { resources }: Snapshot,
  spell: Spelling,
): Diagnostic[] {
  const deletes = new Map<string, Delete[]>();
  for (const draft of drafts)
    if (draft.action === "delete") ensure(deletes, draft.type, () => []).push(draft);
  if (deletes.size === 0) return [];

  const pairs = drafts
    .filter((draft) => draft.action === "create")
    .filter(({ address, type }) => deletes.has(type) && !resources.has(address))
    .sort((a, b) => (a.address < b.address ? -1 : 1))
    .slice(0, MOST_COMPARED)
    .flatMap(({ address, type, config }) => {
      const { value } = fromPlanned(config);
      const [only, other] = deletes.get(type)?.filter(({ prior }) => fits(value, prior.attributes)) ?? [];
      return only && !other ? { address, from: only.address } : [];
    });
  return pairs
    .filter((pair) => !pairs.some((other) => other !== pair && other.from === pair.from))
    .slice(0, MOST_HINTS)
    .map(({ address, from }) => ({
      address,
      summary: `this looks like a rename of ${from}, which the plan destroys`,
      next: `To keep the object, add ${spell("from", from)} to ${address}.`,
    }));
}

/** True if all that the spec sets, as far as it is known, is so in the object. A list may be a set, in any order. */
function fits(wanted: Value, actual: Value | undefined): boolean {
  if (wanted === null || wanted === UNKNOWN) return true;
  if (isAttributes(wanted)) return partsOf(wanted).every(([name, part]) => fits(part, partOf(actual, name)));
  if (!isList(wanted)) return equal(wanted, actual);
  const elements = isList(actual) ? actual : [];
  return (
    wanted.length === elements.length &&
    wanted.every((part, i) => fits(part, elements[i]) || elements.some((element) => fits(part, element)))
  );
}
