import type { Address } from "../../model/address.ts";
import { ensure } from "../../model/collections.ts";
import { PravoError } from "../../model/diagnostics.ts";
import { formatPath } from "../../model/path.ts";
import type { Change } from "../../model/plan/change.ts";
import type { Plan } from "../../model/plan/plan.ts";
import { fromPlanned, replaceAt, toPlanned } from "../../model/planned.ts";
import { markedOf, type Resource } from "../../model/record.ts";
import { isAttributes, isWhollyKnown, mapParts, UNKNOWN } from "../../model/value.ts";
import type { Attributes, Marked, Value } from "../../model/value.ts";
import {
  declaredProviders,
  providersWalked,
  type DeclaredProviders,
} from "../../planning/declared-providers.ts";
import type { EstateProvider } from "../../ports/estate.ts";
import type { ProviderNode } from "../../ports/spec.ts";
import { Connections } from "../../run/providers/connections.ts";
import type { Workspace } from "../../run/workspace.ts";
import type { Records } from "./records.ts";

/** A schema is not enough to go by: hashicorp/aws, for one, does not mark its `secret_key`. */
const SECRET_NAME =
  /secret|passw|passphrase|token|credential|(^|_|api)key(s|_data)?$|authorization|headers|^exec$|connection_string|dsn$/i;
const URL_WITH_LOGIN = /:\/\/[^/@\s]+@/;

const NO_PROVIDERS: DeclaredProviders = { settings: new Map(), owners: new Map() };

/** The settings of a provider as a running apply now has them. */
export type SettingsNow = (provider: ProviderNode) => Marked<Attributes> | undefined;

/**
 * Says under which settings a resource lies. A record holds only their digest, so the values come from the spec, and
 * count where they give that digest.
 */
export class ProviderSettings {
  readonly #documents = new Map<Marked, EstateProvider>();

  private constructor(
    private readonly workspace: Workspace,
    private readonly declared: DeclaredProviders,
    private readonly connections: Connections,
  ) {}

  static async open(
    workspace: Workspace,
    plan: Plan,
    pending: readonly Change[],
    records: Records,
  ): Promise<ProviderSettings> {
    const [spec, packages] = [await workspace.spec(), await workspace.packages()];
    const begin = () => spec.begin(packages);
    const reporting = { locate: () => undefined, warn: () => undefined };
    const connections = new Connections(workspace, packages, undefined, begin, reporting);
    const walked = providersWalked.get(plan.changes);
    if (walked) return new ProviderSettings(workspace, walked, connections);

    const { resources } = await records.whole();
    let declared = NO_PROVIDERS;
    try {
      const evaluation = begin();
      for (const [address, resource] of resources) evaluation.supply(address, markedOf(resource));
      for (const [address, value] of Object.entries({ ...plan.real, ...plan.data }))
        evaluation.supply(address as Address, value);
      for (const change of pending) {
        if ("after" in change) evaluation.supply(change.address, fromPlanned(change.after));
        else if ("next" in change && change.next) evaluation.supply(change.address, markedOf(change.next));
      }
      const nodes = new Map(evaluation.discover().nodes.map((node) => [node.address, node]));
      declared = declaredProviders(nodes, (address) => evaluation.evaluate(address), plan.changes);
    } catch (error) {
      // A stored plan is shown in any checkout. An apply from this one fails on the same mistake.
      if (!(error instanceof PravoError && error.failure === "invalid-spec")) throw error;
    }
    return new ProviderSettings(workspace, declared, connections);
  }

  /** Of a resource that the plan creates, updates or replaces. */
  planned(address: Address, now?: SettingsNow): EstateProvider {
    const node = this.declared.owners.get(address);
    if (!node) return unknownOf(null, null);
    const config = this.declared.settings.get(node.address)?.config;
    const known = config && isWhollyKnown(config.value) ? config : (now?.(node) ?? config);
    return known ? this.#document(node, known) : unknownOf(node.address, node.source);
  }

  /** A record that came from another tool has no digest yet, and is reached with the settings that the spec has. */
  recorded({ address, source, settings: digest }: Resource["provider"]): EstateProvider {
    const { node, config } = this.declared.settings.get(address) ?? {};
    if (!config || node?.source !== source) return unknownOf(address, source);
    const isSame = digest === null || digest === this.connections.digestsOf(node, config).withoutSecrets;
    return isSame ? this.#document(node, config) : unknownOf(address, source);
  }

  #document(node: ProviderNode, config: Marked<Attributes>): EstateProvider {
    return ensure(this.#documents, config, () => {
      const marked = this.workspace.redactor.markEchoes(this.connections.withSecrets(node, config));
      const open = withoutSuspects(replaceAt(marked.value, marked.sensitive, () => null));
      const { value, unknown } = toPlanned({ value: open ?? UNKNOWN, sensitive: [] });
      return { addr: node.address, source: node.source, settings: value, unknown: unknown.map(formatPath) };
    });
  }
}

function unknownOf(addr: Address | null, source: string | null): EstateProvider {
  return { addr, source, settings: null, unknown: [""] };
}

/** Leaves out what looks like a secret, and what is null, so that one that is set looks like one that is not. */
function withoutSuspects(value: Value): Value {
  if (typeof value === "string") return URL_WITH_LOGIN.test(value) ? null : value;
  if (!isAttributes(value)) return mapParts(value, withoutSuspects);
  const open = Object.entries(value)
    .filter(([name, part]) => typeof part === "boolean" || !SECRET_NAME.test(name))
    .map(([name, part]) => [name, withoutSuspects(part)] as const);
  return Object.fromEntries(open.filter(([, part]) => part !== null));
}
