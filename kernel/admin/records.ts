import type { Address } from "../model/address.ts";
import { byAddress } from "../model/collections.ts";
import { PravoError } from "../model/diagnostics.ts";
import { digestOf } from "../model/digest.ts";
import { markedOf, type Output, type Resource, type ResourceRecord } from "../model/record.ts";
import type { Marked } from "../model/value.ts";
import { listSome } from "../model/words.ts";
import { CLAIMS, LOG, MARKS, META, PLANS, PLUGINS } from "../ports/keys.ts";
import { suggestAddress } from "../run/mistyped.ts";
import type { Workspace } from "../run/workspace.ts";
import { isDrift } from "../state/marks.ts";
import { predatesEchoes } from "../state/old-echoes.ts";
import { outputRecords } from "../state/records.ts";
import type { Snapshot } from "../state/snapshot.ts";

// Reading the state. None of this needs a provider, or a spec whose resources load.

export async function snapshotOf(workspace: Workspace): Promise<Snapshot> {
  const snapshot = await (await workspace.state()).snapshot();
  if (snapshot.notice) workspace.warn(snapshot.notice);
  return snapshot;
}

export interface Recorded extends ResourceRecord {
  readonly resource: Resource;
  /** Its attributes, with every secret and every echo of one marked. */
  readonly attributes: Marked;
  readonly drifted: boolean;
}

/** In address order. */
export async function listResources(workspace: Workspace): Promise<[Address, Resource][]> {
  return [...(await snapshotOf(workspace)).resources].sort(([a], [b]) => (a < b ? -1 : 1));
}

export async function showResource(workspace: Workspace, address: Address): Promise<Recorded> {
  const snapshot = await snapshotOf(workspace);
  const record = snapshot.record(address);
  const resource = snapshot.resources.get(address);
  if (!record || !resource) throw notRecorded(workspace, address, snapshot);
  const attributes = workspace.redactor.markEchoes(markedOf(resource));
  return { ...record, resource, attributes, drifted: isDrift(snapshot.marks.get(address)?.data) };
}

/**
 * `typed`, with the recorded resources in the place of each group. An address that is both names the one resource.
 * Unless `isStrict`, what names nothing is kept, since it may be a record that the store has lost.
 */
export async function recordedIn(
  workspace: Workspace,
  typed: readonly Address[],
  isStrict = false,
): Promise<Address[]> {
  const snapshot = await (await workspace.state()).snapshot().catch((error: unknown) => {
    if (isStrict || !(error instanceof PravoError) || error.failure !== "bad-state") throw error;
  });
  if (!snapshot) return [...typed];
  const { resources } = snapshot;
  const { addresses } = workspace.language;
  const named = typed.flatMap((group) => {
    if (resources.has(group)) return group;
    const members = [...resources.keys()].filter((address) => addresses.isUnder(address, group));
    if (members.length === 0 && isStrict) throw notRecorded(workspace, group, snapshot, true);
    return members.length > 0 ? members.sort() : group;
  });
  return [...new Set(named)];
}

export function notRecorded(
  { language }: Workspace,
  address: Address,
  { resources }: { readonly resources: ReadonlyMap<Address, unknown> },
  takesGroup = false,
): PravoError {
  const inside = [...resources.keys()].filter((other) => language.addresses.isUnder(other, address)).sort();
  return new PravoError("failed", {
    summary: `the state holds no resource ${address}`,
    next:
      inside.length > 0
        ? `It is a group of: ${listSome(inside)}.`
        : (suggestAddress(address, resources.keys(), takesGroup ? language.addresses : undefined) ??
          '"pravo state list" lists those that it holds.'),
  });
}

/** In order of name. */
export async function readOutputs(workspace: Workspace): Promise<Map<Address, Output>> {
  const outputs = [...(await snapshotOf(workspace)).outputs].sort(([a], [b]) => (a < b ? -1 : 1));
  return new Map(outputs.map(([address, value]) => [address, workspace.redactor.markEchoes(value)]));
}

/** In order of name. It reads no resource: the apply before it has learnt the secrets that an output may echo. */
export async function outputsAfterApply(workspace: Workspace): Promise<Map<Address, Output>> {
  const state = await workspace.state();
  const records = (await state.index.load(outputRecords)).map(({ data }) => data);
  // An old output has its masks from the resources.
  if (workspace.redactor.knowsSecrets && records.some(predatesEchoes)) return readOutputs(workspace);
  return new Map(
    records
      .sort(byAddress)
      .flatMap(({ address, output }) => (output ? [[address, workspace.redactor.markEchoes(output)]] : [])),
  );
}

/** Records are left out: they are the many, and none changes without a claim and an entry in the log. */
const TELLTALES = [LOG, CLAIMS, PLANS, MARKS, PLUGINS];

/** Differs after any change to the state. It takes a few listings, and fetches only its rules and its members. */
export async function statePulse(workspace: Workspace): Promise<string> {
  const { store, seal } = await workspace.state();
  const raw = seal?.raw ?? store;
  const versionOf = async (key: string) => (await raw.get(key))?.version ?? null;
  const documents = seal ? [META, seal.chainKey] : [META];
  return digestOf(
    await Promise.all([...TELLTALES.map((prefix) => raw.list(prefix)), ...documents.map(versionOf)]),
  );
}
