import { cycles, ensure, type Path } from "../../../../kernel/host.ts";
import { blockOf, formatModule, type ModuleStep } from "../addresses.ts";
import type { Entry } from "./objects.ts";

/** Instances of one block that `$depends_on` names, and the way to name them. */
export interface Dependency {
  readonly paths: readonly Path[];
  readonly entries: readonly Entry[];
}

/** Past this many pairs, two blocks with the same keys are taken to depend key by key. */
const MAX_PAIRS = 10_000;

export const dependenciesOf = ({ object }: Entry) => new Set(object.written.dependencies);

/** A state lists whole blocks, and indirect dependencies too. This finds the direct ones among the instances. */
export class Dependencies {
  readonly #blocks = new Map<string, { first: Entry; size: number; needs: Set<string> }>();
  /** By block, then by each module instance that they are in, however deeply. */
  readonly #within = new Map<string, Entry[]>();
  readonly #byKey = new Map<string, Entry[]>();

  constructor(entries: readonly Entry[]) {
    for (const entry of entries) {
      const { module, key } = entry.instance.address;
      const name = blockOf(entry.instance.address);
      const block = ensure(this.#blocks, name, () => ({ first: entry, size: 0, needs: new Set<string>() }));
      block.size++;
      for (const need of dependenciesOf(entry)) block.needs.add(need);
      for (let depth = 0; depth <= module.length; depth++)
        ensure(this.#within, `${name} ${formatModule(module.slice(0, depth))}`, () => []).push(entry);
      ensure(this.#byKey, `${name} ${key ?? module.at(-1)?.key}`, () => []).push(entry);
    }
  }

  /** What `entry` depends on besides `read`, and all that those depend on. */
  beyond(entry: Entry, read: Iterable<Entry>): Dependency[] {
    const implied = new Set([blockOf(entry.instance.address)]);
    const imply = (name: string) => {
      for (const each of [name, ...(this.#blocks.get(name)?.needs ?? [])]) implied.add(each);
    };
    for (const { instance } of read) imply(blockOf(instance.address));

    const depthOf = (name: string) => this.#blocks.get(name)?.needs.size ?? 0;
    return [...dependenciesOf(entry)]
      .sort((a, b) => depthOf(b) - depthOf(a))
      .flatMap((name) => {
        if (implied.has(name) || !this.#blocks.has(name)) return [];
        imply(name);
        return this.#instancesFor(entry, name);
      });
  }

  /** Inside an instance of a module, only the blocks of that same instance can be meant. */
  #instancesFor(entry: Entry, name: string): Dependency {
    const { module, key } = entry.instance.address;
    const theirs = this.#blocks.get(name)?.first.instance.address.module ?? [];
    const apart = module.findIndex((step: ModuleStep, i) => step.name !== theirs[i]?.name);
    const entries =
      this.#within.get(`${name} ${formatModule(module.slice(0, apart < 0 ? undefined : apart))}`) ?? [];

    const pairs = entries.length * (this.#blocks.get(blockOf(entry.instance.address))?.size ?? 1);
    const partners = pairs > MAX_PAIRS && this.#byKey.get(`${name} ${key ?? module.at(-1)?.key}`);
    if (partners && partners.length === 1)
      return { entries: partners, paths: partners.map(({ path }) => path) };
    const groups = entries.map(({ path, instance }) =>
      instance.address.key === undefined ? path : path.slice(0, -1),
    );
    return { entries, paths: [...new Map(groups.map((path) => [JSON.stringify(path), path])).values()] };
  }
}

/** Says which edges to give up so that no cycle remains: first those that the state does not list. */
export function breakCycles(
  edges: ReadonlyMap<Entry, ReadonlySet<Entry>>,
): (from: Entry, to: Entry) => boolean {
  const tangles = (keeps: (from: Entry, to: Entry) => boolean) => {
    const groups = cycles(edges.keys(), (from) =>
      [...(edges.get(from) ?? [])].filter((to) => keeps(from, to)),
    );
    const groupOf = new Map(groups.flatMap((group) => group.map((entry) => [entry, group] as const)));
    return (from: Entry, to: Entry) => groupOf.has(from) && groupOf.get(from) === groupOf.get(to);
  };
  const tangled = tangles(() => true);
  const plausible = (from: Entry, to: Entry) =>
    !tangled(from, to) || from.object.written.dependencies?.includes(blockOf(to.instance.address)) === true;
  const stillTangled = tangles(plausible);
  return (from, to) => plausible(from, to) && !stillTangled(from, to);
}
