import type { Address } from "../../model/address.ts";
import { destroys, type Change } from "../../model/plan/change.ts";
import { ensure } from "../../model/collections.ts";
import type { Resource } from "../../model/record.ts";
import type { Schema } from "../../model/schema.ts";
import { equal, isList, type Attributes, type Value } from "../../model/value.ts";
import type { ApplyContext } from "../context.ts";

/** Where more resources of one type list an object, they use it, as instances do a security group. */
const MOST_OF_A_TYPE = 4;

/** A resource as the apply finds it or, if it is new, as the plan has it. */
interface Member extends Pick<Resource, "type" | "attributes" | "edges"> {
  readonly address: Address;
  readonly provider: Pick<Resource["provider"], "source">;
  readonly schema: Schema;
}

/** Tells which other objects a change may alter. It goes by references and ids, and knows no type by name. */
export class Neighbourhood {
  readonly #members = new Map<Address, Member>();
  /** By a string: the members whose id it is, and those that have it in a list. */
  readonly #bearers = new Map<string, Member[]>();
  readonly #listers = new Map<string, Member[]>();
  readonly #dependents = new Map<Address, Member[]>();
  readonly #collectors = new Map<string, readonly Member[]>();
  #isSurveyed = false;

  constructor(
    private readonly context: ApplyContext,
    private readonly changes: readonly Change[],
  ) {}

  /** They share its provider. `config` has the inputs that were unknown in the plan, once they are known. */
  of(change: Change, config?: Attributes): Address[] {
    const sides = this.#sidesOf(change).map((side) => (config ? { ...side, attributes: config } : side));
    if (sides.length === 0) return [];
    this.#survey();

    const referred = [
      ...sides.flatMap(({ edges }) => edges.flatMap((edge) => this.#members.get(edge) ?? [])),
      ...sides.flatMap(({ attributes }) =>
        stringsIn(attributes).flatMap((text) => fewOf(this.#bearers.get(text))),
      ),
    ].filter(({ address }) => address !== change.address);
    const joins =
      "after" in change && (change.action !== "update" || !equal(change.edges, change.prior.edges));
    const isRemade = change.action === "create" && this.context.snapshot.resources.has(change.address);
    const neighbours = [
      ...referred,
      ...(destroys(change) || change.retires || isRemade ? (this.#dependents.get(change.address) ?? []) : []),
      ...[...(change.action === "update" ? [] : sides), ...referred].flatMap((member) =>
        fewOf(this.#listers.get(idOf(member))),
      ),
      ...(joins ? referred.flatMap((parent) => this.#collectorsOf(change.type, parent)) : []),
    ];
    const isNear = ({ address, provider }: Member) =>
      address !== change.address && sides.some((side) => side.provider.source === provider.source);
    return [...new Set(neighbours.filter(isNear).map(({ address }) => address))];
  }

  /** Of what stands on `parent`, those that may take in a new object of this type, as a default ACL does a subnet. */
  #collectorsOf(type: string, parent: Member): readonly Member[] {
    return ensure(this.#collectors, `${type} ${parent.address}`, () => {
      const siblings = this.#dependents.get(parent.address) ?? [];
      return fewOf(siblings.filter((other) => other.type !== type && hasList(other)));
    });
  }

  /** Its old object and its new one, as far as they can alter another. */
  #sidesOf(change: Change): Member[] {
    const { address } = change;
    const old = [...("prior" in change ? [change.prior] : []), ...(change.retires ?? [])];
    return [...old.flatMap((resource) => this.#member(address, resource)), ...this.#planned(change)];
  }

  #planned(change: Change): Member[] {
    if (change.action === "import") return this.#member(change.address, change.next);
    const node = this.context.nodes.get(change.address);
    if (!("after" in change) || node?.kind !== "resource") return [];
    const { type, edges, after } = change;
    return this.#member(change.address, { type, edges, provider: node.provider, attributes: after.value });
  }

  #member(
    address: Address,
    { type, attributes, edges, provider }: Omit<Member, "address" | "schema">,
  ): Member[] {
    const schema = this.context.knownSchemaOf(provider.source, type);
    return !schema || schema.hasNoSideEffects ? [] : [{ address, type, attributes, edges, provider, schema }];
  }

  #survey(): void {
    if (this.#isSurveyed) return;
    this.#isSurveyed = true;
    const recorded = [...this.context.snapshot.resources].flatMap(([address, resource]) =>
      this.#member(address, resource),
    );
    for (const member of [...recorded, ...this.changes.flatMap((change) => this.#planned(change))]) {
      if (!this.#members.has(member.address)) this.#members.set(member.address, member);
      if (idOf(member) !== "") ensure(this.#bearers, idOf(member), () => []).push(member);
      for (const text of new Set(Object.values(member.attributes).filter(isList).flatMap(textsOf)))
        ensure(this.#listers, text, () => []).push(member);
      for (const edge of member.edges) ensure(this.#dependents, edge, () => []).push(member);
    }
  }
}

const idOf = ({ attributes: { id } }: Member): string => (typeof id === "string" ? id : "");

const textsOf = (values: readonly Value[]): string[] =>
  values.filter((value): value is string => typeof value === "string" && value !== "");

function stringsIn(attributes: Attributes): string[] {
  return [
    ...new Set(textsOf(Object.values(attributes).flatMap((value) => (isList(value) ? value : [value])))),
  ];
}

function hasList({ schema }: Member): boolean {
  return Object.values(schema.attributes).some(
    ({ type }) =>
      typeof type === "object" && "element" in type && type.kind !== "map" && type.element === "string",
  );
}

const few = new WeakMap<readonly Member[], readonly Member[]>();

/** Leaves out each type that has many among them. */
function fewOf(members: readonly Member[] | undefined): readonly Member[] {
  if (!members) return [];
  return ensure(few, members, () => {
    const ofType = new Map<string, Set<Address>>();
    for (const { type, address } of members) ensure(ofType, type, () => new Set<Address>()).add(address);
    return members.filter(({ type }) => (ofType.get(type)?.size ?? 0) <= MOST_OF_A_TYPE);
  });
}
