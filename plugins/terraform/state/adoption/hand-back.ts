// `state export-tfstate` in an HCL root. Its records have Terraform's addresses already.

import { randomUUID } from "node:crypto";
import {
  holds,
  isFreshlyImported,
  PravoError,
  reachable,
  toJson,
  type Address,
  type Output,
  type Resource,
  type Workspace,
} from "../../../../kernel/host.ts";
import { blockAt } from "../../modules/tree.ts";
import { fromSchemaType } from "../../spec/bridge/types.ts";
import type { TerraformSpec } from "../../spec/spec.ts";
import { typeToJson, withoutOptional } from "../../values/type.ts";
import { BUILT_IN, parseAddress, parseProvider, shortSource, terraformSource } from "../addresses.ts";
import type { Exported, Exporter, Named } from "../export/export.ts";
import { stateOf } from "../import/read.ts";
import { COMMON_VERSION } from "../names.ts";
import { originOf } from "../origin.ts";
import { typeOf } from "../values.ts";
import { custodyIn } from "./open.ts";
import { AdoptionRecord, withExport } from "./record.ts";
import { isSameState, printsOf, sightingOf } from "./sightings.ts";

export async function hclExporter(workspace: Workspace, spec: TerraformSpec): Promise<Exporter> {
  const custody = await custodyIn(workspace, spec);
  // Were Terraform's state ahead, the export would lack what Terraform has made.
  await (await workspace.state()).custodian?.requireUncontested();
  await custody.requireUnlocked();
  const [record, theirs] = [await AdoptionRecord.read(custody.state), await custody.theirs()];
  const { known = [], release = "" } = record.current ?? {};
  const seen = theirs.kind === "none" ? undefined : theirs.seen;
  // A push may raise the serial of an export by one.
  const serials = [seen?.serial ?? 0, ...known.map(({ serial, isExport }) => serial + (isExport ? 1 : 0))];

  return {
    describe: ({ lineage, outputs }, resources) => ({
      lineage: known.at(-1)?.lineage || seen?.lineage || lineage || randomUUID(),
      serial: Math.max(...serials) + 1,
      version: /^[1-9]/.test(release) ? release : COMMON_VERSION,
      resources: named(resources, spec),
      outputs: Object.fromEntries(
        Array.from(outputs, ([name, output]) => [name, outputOf(name, output, spec)]),
      ),
    }),
    isPortable: ({ provider: { source } }) =>
      source === BUILT_IN || !workspace.run.host.providers.find(source),
    knows: (before) => before.isExport || known.some((each) => isSameState(each, sightingOf(before))),

    async beforeWrite(document: Exported) {
      const state = stateOf(Buffer.from(toJson(document)));
      const prints = printsOf(state);
      const sighting = { ...sightingOf(state, prints), isExport: true } as const;
      const note = async () => {
        const trust = await workspace.trust();
        if (trust && !holds(trust.me, "applier"))
          throw new PravoError("refused", { summary: "you are a reader" });
        await (await workspace.state()).prepareToWrite();
        await record.keepPrints(sighting, prints);
        const next = {
          backend: custody.home.backend.location,
          ...record.current,
          known: withExport(known, sighting),
        };
        if (!(await record.write(next)))
          throw new PravoError("stale", { summary: "another run came between" });
      };
      await note().catch((error: unknown) => {
        if (!(error instanceof PravoError)) throw error;
        workspace.warn({
          summary: `the export could not be noted in pravo's state: ${error.message}`,
          next: 'Once Terraform\'s backend holds it, an apply here needs "pravo adopt" first.',
        });
      });
    },
  };
}

function named(resources: ReadonlyMap<Address, Resource>, spec: TerraformSpec): Named[] {
  const hosts = hostsOf(resources, spec);
  const asking = [...resources].filter(
    ([address, resource]) =>
      blockAt(spec.tree(), address)?.lifecycle.createBeforeDestroy ?? originOf(resource)?.createBeforeDestroy,
  );
  const creatingFirst = reachable(
    asking.map(([address]) => address),
    (address) => resources.get(address)?.edges ?? [],
  );

  return Array.from(resources, ([addr, resource]): Named => {
    const address = parseAddress(addr);
    if (!address) {
      throw new PravoError("failed", {
        summary: `the state holds ${addr}, which is no address of Terraform's`,
        next: "Export it from the root that it was applied in.",
      });
    }
    const { address: own, source } = resource.provider;
    const provider = own.replace(
      `["${source}"]`,
      () => `["${hosts.get(source) ?? terraformSource(source)}"]`,
    );
    // Once a record is settled, its marks are those of the configuration.
    const origin = isFreshlyImported(resource) ? originOf(resource) : undefined;
    return {
      addr,
      resource,
      address,
      provider,
      origin,
      isDeclared: true,
      createsFirst: creatingFirst.has(addr),
    };
  });
}

/** The whole source of each provider: as the lock file has it, or else as the adopted state did. */
function hostsOf(resources: ReadonlyMap<Address, Resource>, spec: TerraformSpec): Map<string, string> {
  const adopted = [...resources.values()].flatMap(
    (resource) => parseProvider(originOf(resource)?.provider ?? "")?.source ?? [],
  );
  const locked = [...spec.requirements(), ...spec.spareRequirements()].flatMap(({ source, pin }) =>
    pin && source.split("/").length === 2 ? `${pin.host}/${source}` : [],
  );
  return new Map([...adopted, ...locked].map((source) => [shortSource(source), source]));
}

/** An echo is no reason for Terraform to call an output sensitive. */
function outputOf(name: string, { value, type, sensitive, echoes = [] }: Output, { root }: TerraformSpec) {
  const known = type && typeToJson(withoutOptional(fromSchemaType(type)));
  const isSensitive = sensitive.length > echoes.length;
  return {
    value,
    type: typeOf(value, known),
    sensitive: isSensitive || undefined,
    deprecated: root.whole.module.outputs.get(name)?.deprecation,
  };
}
