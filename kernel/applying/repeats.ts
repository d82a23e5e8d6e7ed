import type { Address } from "../model/address.ts";
import { ensure } from "../model/collections.ts";
import { PravoError, type Diagnostic } from "../model/diagnostics.ts";
import { digestOf } from "../model/digest.ts";
import type { Change } from "../model/plan/change.ts";
import { replaceAt, type Planned } from "../model/planned.ts";
import { interrupt, makesObject, type Intent } from "../model/record.ts";
import { shortHash } from "../model/trail.ts";
import { shellWord } from "../model/words.ts";
import { SpecGraph } from "../planning/spec-graph.ts";
import { originsOf } from "../ports/spec.ts";
import type { Workspace } from "../run/workspace.ts";
import { describeFinding } from "../state/findings.ts";
import type { Snapshot } from "../state/snapshot.ts";

/** A create that may have made an object, and the record that notes it. */
interface Attempt {
  readonly address: Address;
  readonly intent: Intent;
}

/** The `asked` of a create with this config. Secrets are left out, so that none can be guessed from it. */
export function askedBy({ value, sensitive, unknown }: Planned): string {
  return shortHash(digestOf([replaceAt(value, sensitive, () => null), unknown]));
}

/** Refuses to repeat a create whose outcome is unknown. `snapshot` is read under the claim. */
export async function requireNoRepeat(
  workspace: Workspace,
  changes: readonly Change[],
  snapshot: Snapshot,
): Promise<void> {
  const attempts = attemptsIn(snapshot);
  if (attempts.size === 0) return;

  const creates = changes.filter((change) => makesObject(change) && change.import === undefined);
  const packages = await workspace.packages();
  const risky = creates.filter(({ type }) =>
    packages.some(({ schemas }) => {
      const schema = schemas.schema("resource", type);
      return schema !== undefined && !schema.isRepeatable;
    }),
  );
  if (risky.length === 0) return;

  // A move from an address with no object is not in the plan, so only the spec shows it.
  const graph = new SpecGraph((await workspace.spec()).begin(packages));
  const undeclared = [...attempts.values()].flat().filter(({ address }) => !graph.nodes.has(address));
  const arrivals = new Map<Address, Address[]>();
  for (const address of attempts.keys()) {
    const { to } = graph.evaluation.destinationOf?.(address) ?? {};
    if (to !== undefined) ensure(arrivals, to, () => []).push(address);
  }
  const refusals = risky.flatMap((change) => {
    const own = addressesOf(change, graph, arrivals, snapshot).flatMap(
      (address) => attempts.get(address) ?? [],
    );
    const attempt = [...own, ...askingTheSame(change, undeclared)].find(({ intent }) =>
      repeats(change, intent),
    );
    return attempt ? refusal(change, attempt, snapshot, workspace) : [];
  });
  if (refusals.length > 0) throw new PravoError("refused", refusals);
}

function attemptsIn({ records }: Snapshot): Map<Address, Attempt[]> {
  const attempts = new Map<Address, Attempt[]>();
  for (const [address, { data }] of records) {
    if (!data.intent && !data.interrupted) continue;
    const open = (interrupt(data).interrupted ?? []).filter(
      (intent) => makesObject(intent) && !intent.repeated,
    );
    if (open.length > 0)
      attempts.set(
        address,
        open.map((intent) => ({ address, intent })),
      );
  }
  return attempts;
}

/** Where the resource is, and wherever it has been. */
function addressesOf(
  { address }: Change,
  graph: SpecGraph,
  arrivals: ReadonlyMap<Address, readonly Address[]>,
  snapshot: Snapshot,
): Address[] {
  const named = graph.nodes.has(address) ? originsOf(graph.latest(address)) : [];
  const former = snapshot.record(address)?.formerly?.map((origin) => origin.address) ?? [];
  const left = [...named, ...(arrivals.get(address) ?? []), ...former].filter(
    (other) => !graph.nodes.has(other),
  );
  return [address, ...left];
}

/** A rename that the spec does not state shows only in what the create asks for. */
function askingTheSame(change: Change, attempts: readonly Attempt[]): Attempt[] {
  if (attempts.length === 0 || !("config" in change)) return [];
  const asked = askedBy(change.config);
  return attempts.filter(({ intent }) => intent.asked === asked);
}

/** If there is an object to replace, a first create has been made good since. */
function repeats({ action, type }: Change, intent: Intent): boolean {
  return intent.type === type && !(action === "replace" && intent.action === "create");
}

function refusal(
  { address, from }: Change,
  attempt: Attempt,
  snapshot: Snapshot,
  workspace: Workspace,
): Diagnostic {
  // An import is only for a resource that has no object.
  const keep = snapshot.resources.has(from ?? address)
    ? "If it is there, remove it by hand."
    : `If it is there, give its id in ${workspace.language.spell("import", "ID")} and apply.`;
  return {
    address,
    summary: `${describeFinding({ kind: "interrupted", ...attempt }, workspace.now())}, so creating it again may make a second object`,
    detail: "Nothing was changed.",
    next: [
      `Look for the object that it may have made. ${keep}`,
      `Once you know that there is none, run "pravo state recover ${shellWord(attempt.address)}" and apply.`,
      `To create it all the same, add --allow-create ${shellWord(address)}.`,
    ].join(" "),
  };
}
