// The instances that an instance waits for. Variables, locals and outputs are no nodes to the kernel, so they are passed through.

import { ensure, entryOf, type Address } from "../../../../kernel/index.ts";
import { evaluate } from "../../eval/evaluate.ts";
import { unlessFailing, type Cell, type Sheet } from "../../modules/cells.ts";
import type { ModuleCall, Output, Resource } from "../../modules/module.ts";
import type { User } from "../graph/link.ts";
import type { Use } from "../graph/uses.ts";
import type { Instances, Slot } from "./instances.ts";
import type { ModuleInstance } from "./module.ts";

export interface Reads {
  /** In order. */
  readonly addresses: readonly Address[];
  /** Some of what is read has instances that are not known yet. */
  readonly isDeferred: boolean;
}

const NOTHING: Reads = { addresses: [], isDeferred: false };
const DEFERRED: Reads = { addresses: [], isDeferred: true };

export function merged(parts: readonly Reads[]): Reads {
  const some = [...new Set(parts)].filter((part) => part !== NOTHING);
  if (some.length < 2) return some[0] ?? NOTHING;
  return {
    addresses: [...new Set(some.flatMap(({ addresses }) => addresses))].sort(),
    isDeferred: some.some(({ isDeferred }) => isDeferred),
  };
}

type Table = Map<object, Map<object, Cell<Reads>>>;

export class Dependencies {
  /** What a declaration itself reads, and what its readers wait for. */
  readonly #own: Table = new Map();
  readonly #passedOn: Table = new Map();

  constructor(private readonly sheet: Sheet) {}

  /** All that `user` reads in this instance of its module. Without a slot, all that any of its instances may. */
  of(user: User, module: ModuleInstance, slot?: Slot): Reads {
    const uses = module.linked.uses.get(user) ?? [];
    if (uses.length === 0 && !module.caller) return NOTHING;
    const shared = this.#remember(this.#own, module, user, () =>
      merged([
        ...uses.filter(({ key }) => !key).map((use) => this.#through(use, module)),
        this.#before(module),
      ]),
    );
    const narrow = uses.filter(({ key }) => key).map((use) => this.#through(use, module, slot));
    return merged([shared, ...narrow]);
  }

  /** What the `count`, `for_each` and `depends_on` of a module's call hold back. */
  #before({ caller }: ModuleInstance): Reads {
    return caller ? this.of(caller.call, caller.module, caller.slot) : NOTHING;
  }

  #through(use: Use, module: ModuleInstance, slot?: Slot): Reads {
    const { of } = use;
    if (of.kind === "local") return this.of(of, module);
    if (of.kind === "variable") {
      const { caller } = module;
      const argument = caller?.call.arguments.get(of.name);
      if (!caller || !argument) return this.of(of, module);
      return this.#remember(this.#passedOn, module, of, () =>
        merged([this.of(of, module), this.of(argument, caller.module, caller.slot)]),
      );
    }

    const instances = of.kind === "call" ? module.calls(of) : module.resources(of);
    const key = slot && instances.expansion() && keyChosenBy(use, instances, slot);
    if (key === undefined)
      return of.kind === "call" ? this.#calls(of, module, use.output) : this.#resources(of, module);
    const one = instances.find(key);
    if (!one) return of.repetition ? this.of(of.repetition, module) : NOTHING;
    if (!("linked" in one)) return { addresses: [one.address], isDeferred: false };
    return use.output ? this.of(use.output, one) : this.#inside(one);
  }

  /** A block with no instances still stands between its readers and what it would read. */
  #resources(resource: Resource, module: ModuleInstance): Reads {
    return this.#remember(this.#passedOn, module, resource, () => {
      const all = module.resources(resource).all();
      if (all?.length) return { addresses: all.map(({ address }) => address).sort(), isDeferred: false };
      return merged([this.of(resource, module), all ? NOTHING : DEFERRED]);
    });
  }

  #calls(call: ModuleCall, module: ModuleInstance, output?: Output): Reads {
    // Two calls of one module share its outputs, but each has its own link.
    const key = output ? entryOf(entryOf(module.linked.children, call).uses, output) : call;
    return this.#remember(this.#passedOn, module, key, () => {
      const all = module.calls(call).all();
      if (all?.length)
        return merged(all.map((inner) => (output ? this.of(output, inner) : this.#inside(inner))));
      const users = output ? [call] : [call, ...call.arguments.values()];
      return merged([...users.map((user) => this.of(user, module)), all ? NOTHING : DEFERRED]);
    });
  }

  #inside(instance: ModuleInstance): Reads {
    const { resources, calls, outputs } = instance.module;
    return this.#remember(this.#passedOn, instance, instance, () =>
      merged([
        ...[...resources.values()]
          .filter(({ kind, check }) => kind !== "ephemeral" && check === undefined)
          .map((resource) => this.#resources(resource, instance)),
        ...Array.from(calls.values(), (call) => this.#calls(call, instance)),
        ...Array.from(outputs.values(), (output) => this.of(output, instance)),
        this.#before(instance),
      ]),
    );
  }

  /** What a `depends_on`, or a direct reference to a managed resource, names. */
  named(use: Use, module: ModuleInstance): readonly Address[] {
    return use.of.kind === "resource" && !module.resources(use.of).all()?.length
      ? []
      : this.#through(use, module).addresses;
  }

  #remember(table: Table, module: ModuleInstance, key: object, compute: () => Reads): Reads {
    return ensure(
      ensure(table, module, () => new Map<object, Cell<Reads>>()),
      key,
      () => this.sheet.cell(compute),
    ).get();
  }
}

/** Undefined if it cannot be told, and then all the instances count. */
function keyChosenBy({ key }: Use, instances: Instances<unknown>, slot: Slot) {
  if (key === undefined || key === "own") return key && slot.key;
  const index = unlessFailing(() => evaluate(key, slot.scope));
  return index && instances.keyFor(index);
}
