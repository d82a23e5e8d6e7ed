import type { Address } from "../model/address.ts";
import { PravoError } from "../model/diagnostics.ts";
import { differences } from "../model/differences.ts";
import { digestOf } from "../model/digest.ts";
import type { Drift } from "../model/plan/plan.ts";
import type { Resource } from "../model/record.ts";
import type { Schema } from "../model/schema.ts";
import { markFound } from "../model/secrets/echoes.ts";
import type { Timestamp } from "../model/time.ts";
import { recordedAgainstReal } from "../planning/drift.ts";
import type { Workspace } from "../run/workspace.ts";
import { isDrift, withEchoesOf } from "../state/marks.ts";
import type { Snapshot } from "../state/snapshot.ts";

/** What an earlier read found, as a plan would show it. */
export interface MarkedDrift extends Pick<Drift, "gone" | "attributes"> {
  readonly time: Timestamp;
  /** No run has searched what was found for secrets, so `attributes` is empty until the object is read again. */
  readonly isWithheld?: true;
  /** Names the record and these differences. No secret can be guessed from it without the record's stamp. */
  readonly fingerprint: string;
}

/** It reads no real object. It needs the provider installed, since only the schema tells which values are secret. */
export async function markedDrift(
  workspace: Workspace,
  snapshot: Snapshot,
  address: Address,
): Promise<MarkedDrift | undefined> {
  const [resource, mark] = [snapshot.resources.get(address), snapshot.marks.get(address)?.data];
  if (!resource || !mark || !isDrift(mark)) return undefined;
  const { time, stamp, found } = mark;
  if (!found) return { time, gone: true, attributes: [], fingerprint: digestOf([stamp]) };
  if (!mark.echoes)
    return { time, gone: false, attributes: [], isWithheld: true, fingerprint: digestOf([stamp, null]) };

  const schemaOf = await withSecretsLearnt(workspace, snapshot);
  const schema = schemaOf(resource);
  if (!schema) throw lacksSchema(workspace, resource);
  const differing = differences(schema, resource.attributes, found.attributes, []);
  const sides = { recorded: resource.attributes, found: found.attributes };
  const hidden = withEchoesOf(mark, resource);
  const attributes = recordedAgainstReal(workspace.redactor, schema, hidden, sides, differing);
  const values = attributes.map(({ path, recorded, real }) => [path, recorded.value, real.value]);
  return { time, gone: false, attributes, fingerprint: digestOf([stamp, values]) };
}

/** What was found in one object may repeat a secret of the spec, or one that was found in another. */
async function withSecretsLearnt(workspace: Workspace, { marks, resources }: Snapshot) {
  const sighted = [...marks].flatMap(([address, { data }]) => {
    const resource = resources.get(address);
    return resource && data.found ? [{ address, resource, found: data.found }] : [];
  });
  const packages = await workspace.packages(sighted.map(({ resource }) => resource.provider));
  const schemaOf = ({ provider, type }: Resource): Schema | undefined =>
    packages.find(({ source }) => source === provider.source)?.schemas.schema("resource", type);

  (await workspace.spec()).askForSecrets?.();
  for (const { address, resource, found } of sighted) {
    const schema = schemaOf(resource) ?? { attributes: {} };
    workspace.redactor.learn(markFound(schema, found.attributes, resource), address);
  }
  return schemaOf;
}

function lacksSchema(workspace: Workspace, { provider: { source }, type }: Resource): PravoError {
  return (
    workspace.whyUnopened(source) ??
    new PravoError("failed", {
      summary: `the installed version of ${source} has no resource type ${type}`,
      next: "Install the version that applied it.",
    })
  );
}
