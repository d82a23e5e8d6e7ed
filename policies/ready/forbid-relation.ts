import {
  definePolicy,
  isKnown,
  type Context,
  type Estate,
  type Policy,
  type Resource,
  type Value,
} from "pravo/policy";
import { matcher } from "../runtime/patterns.ts";
import { checkOptions, func, listOf, text, type Kind, type Named } from "./options.ts";

/** One step from a resource to those that it names. */
interface Link {
  /** It holds one name, or a list of them. */
  readonly attribute: string;
  /** The type of what it names, in which `*` stands for any characters. */
  readonly type: string;
  /** The attribute in which that has its name; `id` by default. */
  readonly key?: string;
}

interface Options extends Named {
  /** The types at which the relation starts. */
  readonly types: readonly string[];
  readonly via: readonly Link[];
  /** Whether the resource at the end of `via` is one that they may not lead to. */
  readonly where: (resource: Resource) => boolean;
  /** The rule in words, such as "a database may not sit in a public subnet". */
  readonly message: string;
}

const links: Kind = {
  expected: "a list of at least one { attribute, type, key? }, all strings",
  fits: (value) => Array.isArray(value) && value.length > 0 && value.every(isLink),
};

function isLink(value: unknown): boolean {
  const { attribute, type, key = "id", ...rest } = { ...(value as Partial<Link>) };
  return [attribute, type, key].every(text.fits) && Object.keys(rest).length === 0;
}

/**
 * Denies a change after which a resource of `types` leads to one that `where` picks, whichever of them it changes.
 * It goes by values and not by dependencies, so an id that is written out counts too.
 */
export function forbidRelation(options: Options): Policy {
  const kinds = { types: listOf(text), via: links, where: func, message: text };
  const {
    name = "forbid-relation",
    types,
    via,
    where,
    message,
  } = checkOptions("forbidRelation", options, kinds);
  /** The types at each place in the chain. */
  const places = [types, ...via.map(({ type }) => [type])];
  const isAt = places.map(matcher);

  /** A chain from a resource of `types` to this one, which is at `place`. */
  async function chainTo(find: Finder, resource: Resource, place: number): Promise<string[] | undefined> {
    const link = via[place - 1];
    if (!link) return [resource.addr];
    const names = knownNames(resource, link.key ?? "id");
    for (const other of await find(places[place - 1] ?? [], link.attribute, names)) {
      const chain = await chainTo(find, other, place - 1);
      if (chain) return [...chain, resource.addr];
    }
    return undefined;
  }

  /** The rest of a chain from this one to a resource that `where` picks. An unknown on the way leaves it undecided. */
  async function chainFrom(find: Finder, resource: Resource, place: number): Promise<string[] | undefined> {
    const link = via[place];
    if (!link) return where(resource) ? [] : undefined;
    const names = namesIn(attributeOf(resource, link.attribute));
    for (const other of await find([link.type], link.key ?? "id", names)) {
      const chain = await chainFrom(find, other, place + 1);
      if (chain) return [other.addr, ...chain];
    }
    return undefined;
  }

  return definePolicy({
    name,
    description: message,
    async eachChange({ change, context, estate, deny }) {
      const find = finderIn(estate, context);
      for (const [place, isThere] of isAt.entries()) {
        if (!isThere(change.type) || !change.after || change.action === "read") continue;
        // What the spec leaves to the provider is unknown until too late, and names nothing that the spec chose.
        const attribute = via[place]?.attribute;
        if (attribute && !isKnown(change, attribute) && (change.config?.[attribute] ?? null) === null)
          continue;
        const resource = await estate.get(change.addr);
        const head = resource && (await chainTo(find, resource, place));
        const tail = head && (await chainFrom(find, resource, place));
        if (tail) deny(`${message}: ${[...head, ...tail].join(" -> ")}`);
      }
    },
  });
}

/** Gives the resources of these types that have one of `names` in that attribute. */
type Finder = (types: readonly string[], attribute: string, names: readonly string[]) => Promise<Resource[]>;

/** The changes of one event share their context, and so their indexes. */
const indexes = new WeakMap<Context, Map<string, Map<string, Resource[]>>>();

function finderIn(estate: Estate, context: Context): Finder {
  const known = indexes.get(context) ?? new Map<string, Map<string, Resource[]>>();
  indexes.set(context, known);
  return async (types, attribute, names) => {
    const found: Resource[] = [];
    for (const type of names.length > 0 ? types : []) {
      const key = JSON.stringify([type, attribute]);
      const index = known.get(key) ?? indexOf(await estate.ofType(type), attribute);
      known.set(key, index);
      found.push(...names.flatMap((name) => index.get(name) ?? []));
    }
    return found;
  };
}

function indexOf(resources: readonly Resource[], attribute: string): Map<string, Resource[]> {
  const index = new Map<string, Resource[]>();
  for (const resource of resources) {
    for (const name of knownNames(resource, attribute)) {
      const named = index.get(name) ?? [];
      named.push(resource);
      index.set(name, named);
    }
  }
  return index;
}

/** A misspelt attribute would otherwise let everything pass. */
function attributeOf({ type, attributes }: Resource, name: string): Value | undefined {
  if (!Object.hasOwn(attributes, name)) throw new TypeError(`${type} has no attribute "${name}"`);
  return attributes[name];
}

function namesIn(value: Value | undefined): string[] {
  if (Array.isArray(value)) return value.flatMap(namesIn);
  if (typeof value === "object" && value !== null) return Object.values(value).flatMap(namesIn);
  return value === null || value === undefined || value === "" ? [] : [String(value)];
}

/** Whatever has an unknown here is changing, and is judged itself once that is known. */
function knownNames(resource: Resource, attribute: string): string[] {
  return isKnown(resource, attribute) ? namesIn(attributeOf(resource, attribute)) : [];
}
