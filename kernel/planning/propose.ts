import { formatPath, type Address } from "../model/address.ts";
import type { Draft, Effect } from "../model/change.ts";
import { PravoError } from "../model/diagnostics.ts";
import { digestOf } from "../model/digest.ts";
import { ExactNumber } from "../model/number.ts";
import { toPlanned } from "../model/planned.ts";
import { objectOf, withDeposed, type Resource } from "../model/record.ts";
import { markResult } from "../model/sensitivity.ts";
import { partOf, UNKNOWN, type Attributes, type Value } from "../model/value.ts";
import type { Proposal, RemoteObject } from "../ports/provider.ts";
import type { Connection } from "../providers/connection.ts";
import type { PlanContext } from "./context.ts";
import { markReply, resourceOf, writeOnlyIn, type Declaration } from "./declaration.ts";
import { keepingSecrets } from "./ignored.ts";
import { importFor } from "./imports.ts";

/** A recorded resource, and the way to its provider. */
export interface Existing {
  readonly address: Address;
  readonly resource: Resource;
  readonly connect: () => Promise<Connection>;
}

/** The real object as it is best known, in the current schema. Null if it is gone. */
export async function priorOf(
  { address, resource, connect }: Existing,
  context: PlanContext,
): Promise<Resource | null> {
  const known = context.refresher.readings.get(address);
  const marked = context.refresher.divergence(address)?.found;
  if (known ? !known.found : marked === null) return null;

  const object = known?.found ?? (await (await connect()).upgrade(marked ?? resource));
  const schema = context.connections.schemaOf(resource.provider.source, "resource", resource.type);
  return {
    ...withDeposed(resource),
    ...objectOf(object),
    sensitive: markResult(schema, object.attributes, resource.sensitive).sensitive,
  };
}

/** What must happen to a reached resource. Undefined if nothing must, not even to its record. */
export async function propose(
  declaration: Declaration,
  existing: Existing | undefined,
  context: PlanContext,
): Promise<(Effect & Pick<Draft, "import">) | undefined> {
  if (existing) return effectOn(await priorOf(existing, context), declaration, context);
  const imported =
    declaration.import === undefined ? undefined : await importFor(declaration, declaration.import, context);
  if (!imported) return effectOn(null, declaration, context);

  const { id, resource: prior } = imported;
  const effect = await effectOn(prior, declaration, context);
  if (effect && effect.action !== "record") return { ...effect, import: id };
  return { action: "import", import: id, prior, next: resourceOf(declaration, prior) };
}

async function effectOn(
  prior: Resource | null,
  declaration: Declaration,
  context: PlanContext,
): Promise<Effect | undefined> {
  const { node, provider } = declaration;
  const { address } = node;
  const mustReplace =
    prior?.tainted === true ||
    prior?.type !== node.type ||
    prior.provider.source !== provider.source ||
    context.options.replace?.includes(address);
  const proposal = await ask(declaration, mustReplace ? null : prior, context);
  const after = proposal?.after ?? undefined;
  if (!prior) return { action: "create", ...outcomeOf(declaration, after) };

  const lastApplied = context.snapshot.record(address)?.changed;
  const staying = keepingSecrets(declaration, prior);
  if (proposal?.action === "update")
    return { action: "update", ...outcomeOf(staying, after), prior, lastApplied };
  if (proposal?.action === "none") return catchUp(staying, prior, context);

  return {
    action: "replace",
    ...outcomeOf(declaration, after),
    prior,
    lastApplied,
    forcesReplacement: proposal?.forcesReplacement ?? [],
  };
}

/** Undefined while the provider's settings are unknown, and it can only validate. */
async function ask(
  { node, config, settings, lifecycle }: Declaration,
  prior: RemoteObject | null,
  context: PlanContext,
): Promise<Proposal | undefined> {
  const connection = await context.connections.to(node, settings);
  await (connection ?? (await context.connections.unconfigured(node))).validate("resource", config.value);
  const ignoreChanges = lifecycle.ignoreChanges ?? [];
  return connection?.preview({ prior: prior && objectOf(prior), config: config.value, ignoreChanges });
}

/** Without `after` from the provider, only the plain values that the spec sets are known. */
export function outcomeOf(declaration: Declaration, after?: Attributes) {
  const { schema, shown } = declaration;
  const [kept] = after ? writeOnlyIn(declaration, after) : [];
  if (kept) {
    throw new PravoError("failed", {
      address: declaration.node.address,
      summary: `its provider plans to keep ${formatPath(kept)}, which is write-only and must not be stored`,
      next: "This is a bug in the provider: it must answer null there.",
    });
  }
  const guess = (name: string, type: unknown): Value => {
    const value = partOf(shown.value, name) ?? null;
    const isScalar = value !== UNKNOWN && (typeof value !== "object" || value instanceof ExactNumber);
    if (!isScalar) return UNKNOWN;
    return type === "string" ? String(value) : value;
  };
  const value =
    after ??
    Object.fromEntries(
      Object.entries(schema.attributes).map(([name, { type }]) => [name, guess(name, type)]),
    );
  return {
    config: toPlanned(shown),
    after: toPlanned(markReply(declaration, value)),
    provisional: after ? undefined : (true as const),
  };
}

/** The object needs no change, but its record may. */
function catchUp(
  declaration: Declaration,
  prior: Resource,
  { refresher, snapshot }: PlanContext,
): Effect | undefined {
  const { address } = declaration.node;
  const recorded = snapshot.resources.get(address);
  const drifted = refresher.divergence(address)?.isDrift;
  // A difference that is no drift stays out of the record, since writing it would make pending plans stale.
  const object = drifted ? prior : (refresher.readings.get(address)?.recorded ?? prior);
  const next = resourceOf(declaration, object, recorded);
  return drifted || digestOf(next) !== digestOf(recorded && withDeposed(recorded))
    ? { action: "record", next }
    : undefined;
}
