import type { Address } from "../../model/address.ts";
import { ensure, sortedSet } from "../../model/collections.ts";
import { reversed } from "../../model/graph.ts";
import { formatPath } from "../../model/path.ts";
import { endsRecord, type Change } from "../../model/plan/change.ts";
import { sidesOf } from "../../model/plan/documents.ts";
import { toPlanned } from "../../model/planned.ts";
import type { Resource } from "../../model/record.ts";
import type { Value } from "../../model/value.ts";
import type { EstateReader, EstateProvider, EstateResource } from "../../ports/estate.ts";
import type { Addressing } from "../../ports/language.ts";
import { edgesAfter, matches } from "../../state/queries.ts";
import type { Snapshot } from "../../state/snapshot.ts";
import { frozenCopy } from "../frozen.ts";
import type { Asked } from "./asked.ts";
import type { ProviderSettings, SettingsNow } from "./providers.ts";
import type { Records } from "./records.ts";

export type Building = Extract<Change, { after: unknown }>;

/** How far a running apply has come. */
export interface Headway {
  /** The object that it has made for this change, or else the change as it is known by now. */
  latest(change: Building): Resource | Building;
  readonly settings: SettingsNow;
}

export interface Sources {
  readonly records: Records;
  readonly providers: () => Promise<ProviderSettings>;
  readonly addressing: Addressing;
  readonly asked: Asked;
  readonly headway?: Headway;
}

/** The records, with some changes laid over them. It notes what each answer rests on. */
export class EstateView implements EstateReader {
  /** Null where the changes leave no resource. */
  readonly #changed = new Map<Address, Change | null>();
  readonly #movedTo = new Map<Address, Address>();
  readonly #documents = new WeakMap<Resource | Change, EstateResource>();
  readonly #ofType = new Map<string, Address[]>();
  #dependents: ((address: Address) => readonly Address[]) | undefined;
  #heirs: Map<Address, Address> | undefined;

  constructor(
    changes: readonly Change[],
    private readonly sources: Sources,
  ) {
    for (const { address, from } of changes) if (from !== undefined) this.#movedTo.set(from, address);
    for (const from of this.#movedTo.keys()) this.#changed.set(from, null);
    for (const change of changes)
      if (change.action !== "read") this.#changed.set(change.address, endsRecord(change) ? null : change);
  }

  async get(addr: string): Promise<EstateResource | undefined> {
    return (await this.#claimed([this.#parse(addr)]))[0];
  }

  async ofType(pattern: string): Promise<EstateResource[]> {
    if (typeof pattern !== "string") throw new TypeError('estate.ofType takes a type, such as "aws_db_*"');
    this.sources.asked.types.add(pattern);
    const whole = await this.sources.records.whole();
    const found = ensure(this.#ofType, pattern, () => {
      const verdicts = new Map<string, boolean>();
      const isMatch = (type: string) => ensure(verdicts, type, () => matches(pattern, type));
      return sortedSet(this.#all(whole).flatMap(([address, { type }]) => (isMatch(type) ? address : [])));
    });
    return this.#resources(found);
  }

  async dependencies(addr: string): Promise<EstateResource[]> {
    const address = this.#parse(addr);
    const { asked, records } = this.sources;
    asked.note(address);
    const found = await this.#find(address);
    if (!found) return [];
    const homes: Address[] = [];
    for (const edge of this.#edgesOf(found)) {
      asked.note(edge);
      homes.push((await this.#find(edge)) ? edge : this.#homeOf(edge, await records.whole()));
    }
    return this.#claimed(sortedSet(homes));
  }

  async dependents(addr: string): Promise<EstateResource[]> {
    const address = this.#parse(addr);
    const { asked, records } = this.sources;
    asked.dependents.add(address);
    // A move would take its dependents elsewhere, and they are not written for that.
    asked.note(address);
    const whole = await records.whole();
    if (!this.#dependents) {
      const all = new Map(this.#all(whole));
      this.#dependents = reversed(all.keys(), (dependent) => {
        const found = all.get(dependent);
        const edges = found ? this.#edgesOf(found) : [];
        return edges.map((edge) => (all.has(edge) ? edge : this.#homeOf(edge, whole)));
      });
    }
    return this.#claimed(sortedSet(this.#dependents(address)));
  }

  #parse(text: unknown): Address {
    const { addressing } = this.sources;
    const address = typeof text === "string" ? addressing.parse(text) : undefined;
    if (address !== undefined) return address;
    throw new TypeError(
      `the estate was asked about "${String(text)}", which is no address such as ${addressing.examples}`,
    );
  }

  #all({ resources }: Snapshot): [Address, Resource | Change][] {
    const all: [Address, Resource | Change][] = [...resources].filter(([at]) => !this.#changed.has(at));
    for (const [address, change] of this.#changed) if (change) all.push([address, change]);
    return all;
  }

  async #find(address: Address): Promise<Resource | Change | undefined> {
    if (this.#changed.has(address)) return this.#changed.get(address) ?? undefined;
    return (await this.sources.records.around(address)).resources.get(address);
  }

  #edgesOf(found: Resource | Change): readonly Address[] {
    if ("action" in found) return edgesAfter(found);
    return found.edges.map((edge) => this.#movedTo.get(edge) ?? edge);
  }

  /** A record keeps its edge to a resource that has moved until a plan reaches that record. */
  #homeOf(edge: Address, whole: Snapshot): Address {
    this.#heirs ??= new Map(
      [...whole.resources.keys()].flatMap((heir) =>
        (whole.record(heir)?.formerly ?? []).map(({ address }) => [address, heir] as const),
      ),
    );
    const heir = this.#heirs.get(edge);
    return heir === undefined ? edge : (this.#movedTo.get(heir) ?? heir);
  }

  #claimed(addresses: readonly Address[]): Promise<EstateResource[]> {
    for (const address of addresses) this.sources.asked.note(address);
    return this.#resources(addresses);
  }

  async #resources(addresses: readonly Address[]): Promise<EstateResource[]> {
    const documents: EstateResource[] = [];
    for (const address of addresses) {
      const found = await this.#find(address);
      if (found) documents.push(this.#document(address, found, await this.sources.providers()));
    }
    return documents;
  }

  #document(addr: Address, found: Resource | Change, providers: ProviderSettings): EstateResource {
    const { headway } = this.sources;
    const make = (source: Resource | Change, value: Value, provider: () => EstateProvider) => {
      const known = this.#documents.get(source);
      if (known?.provider.unknown.length === 0) return known;
      const { value: attributes, unknown } = toPlanned<Value>({ value, sensitive: [] });
      const document = frozenCopy<EstateResource>({
        addr,
        type: found.type,
        attributes,
        unknown: unknown.map(formatPath),
        provider: provider(),
      });
      this.#documents.set(source, document);
      return document;
    };
    if ("after" in found) {
      const latest = headway?.latest(found) ?? found;
      const value = "after" in latest ? sidesOf(latest).after?.value : latest.attributes;
      return make(latest, value ?? null, () => providers.planned(addr, headway?.settings));
    }
    const resource = ("next" in found ? found.next : found) as Resource;
    return make(resource, resource.attributes, () => providers.recorded(resource.provider));
  }
}
