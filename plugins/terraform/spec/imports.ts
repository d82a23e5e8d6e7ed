// What the root's `import` blocks say of its resources.

import { ensure, type Address, type BareImport, type Evaluated } from "../../../kernel/index.ts";
import { evaluate } from "../eval/evaluate.ts";
import { formatTarget, providerAddress, withoutKeys, within, type Key } from "../modules/addresses.ts";
import { targetOf } from "../modules/blocks/paths.ts";
import { gather, unlessFailing, type Cell, type Sheet } from "../modules/cells.ts";
import { convertAt } from "../modules/conversion.ts";
import type { Import } from "../modules/module.ts";
import { configurationOf, providerOfImport } from "../modules/providers.ts";
import { blockAt } from "../modules/tree.ts";
import type { Expression } from "../syntax/ast.ts";
import { fail, type Report } from "../syntax/problem.ts";
import type { Span } from "../syntax/source.ts";
import { deepMarks, EPHEMERAL, SENSITIVE } from "../values/marks.ts";
import { toSafeInteger } from "../values/number.ts";
import { STRING } from "../values/type.ts";
import { object } from "../values/value.ts";
import { toKernel } from "./bridge/to-kernel.ts";
import type { Slot } from "./instances/instances.ts";
import type { ModuleInstance } from "./instances/module.ts";
import { merged, type Dependencies, type Reads } from "./instances/reads.ts";
import type { ResourceInstance } from "./instances/resource.ts";

interface Wish {
  readonly block: Import;
  readonly slot: Slot;
}

/** The import blocks whose targets are instances of one resource block. */
interface Group {
  readonly blocks: Import[];
  /** By address. Undefined while some address is unknown. */
  readonly wishes: Cell<Map<string, Wish> | undefined>;
}

export class Imports {
  /** By the address of the resource block. */
  readonly #groups = new Map<string, Group>();

  constructor(
    private readonly root: ModuleInstance,
    private readonly dependencies: Dependencies,
    sheet: Sheet,
  ) {
    for (const block of root.module.imports) {
      const address = formatTarget(withoutKeys(targetOf(block.to, "to", () => undefined)));
      const blocks: Import[] = [];
      ensure(this.#groups, address, () => ({
        blocks,
        wishes: sheet.cell(() => this.#wishesOf(blocks), block.at),
      })).blocks.push(block);
    }
  }

  /** Undefined if nothing imports it. */
  of(
    module: ModuleInstance,
    { address, resource }: ResourceInstance,
  ): (Pick<Evaluated, "import"> & { reads: Reads }) | undefined {
    const group = this.#groups.get(within(module.linked.node.address, resource.address));
    if (!group) return undefined;
    const wishes = group.wishes.get();
    if (!wishes)
      return {
        reads: {
          ...merged(group.blocks.map((block) => this.dependencies.of(block, this.root))),
          isDeferred: true,
        },
      };
    const wish = wishes.get(address);
    if (!wish) return undefined;

    const { block } = wish;
    if (
      block.provider &&
      !isSameProvider(
        configurationOf(this.root.linked.node, block.provider),
        configurationOf(module.linked.node, resource.provider),
      )
    )
      fail(
        [block.provider.at, resource.at],
        "an import must use the provider of its resource",
        "Remove provider from the import block.",
      );
    return this.#keyOf(wish);
  }

  /** Those whose resources have no block. As in OpenTofu, only single resources of the root can get one. */
  bare(): BareImport[] {
    const { node } = this.root.linked;
    return [...this.#groups].flatMap(([address, { blocks, wishes }]) => {
      const [first] = blocks;
      if (!first || blockAt(node, address)) return [];
      const { module, resource } = targetOf(first.to, "to", () => 0);
      if (
        module.length > 0 ||
        !resource ||
        blocks.some(({ to }) => to.steps.some((step) => typeof step !== "string"))
      )
        fail(
          first.to,
          "writing the block of a resource in a module, or with count or for_each, is not supported",
          "Write the block yourself. For a draft, import one such object under a plain address first.",
        );
      const choice = providerOfImport(first, resource.type);
      if (choice.key)
        fail(
          choice.at,
          "writing a block for a provider with for_each is not supported",
          "Write it yourself.",
        );
      const { source, block } = configurationOf(node, choice);
      const at = providerAddress("", source, block?.alias) as Address;
      const provider = { kind: "provider", address: at, source, isImplied: !block } as const;
      const typed = { kind: "resource", address: address as Address, type: resource.type, provider } as const;

      const known = wishes.get();
      if (!known) return { node: typed, reads: this.dependencies.of(first, this.root).addresses };
      return Array.from(known.values(), (wish) => {
        const { import: by, reads } = this.#keyOf(wish);
        return { node: typed, import: by, reads: reads.addresses };
      });
    });
  }

  #keyOf({ block, slot }: Wish): Pick<Evaluated, "import"> & { reads: Reads } {
    const { by, expression } = block;
    const written = evaluate(expression, slot.scope);
    const value = by === "id" ? convertAt(written, STRING, expression, by) : written;
    if (value.kind === "null" || (value.kind === "string" && value.value === ""))
      fail(expression, `the ${by} of an import is empty`, "Give it that of the object to take over.");
    if (deepMarks(value) & (SENSITIVE | EPHEMERAL))
      fail(
        expression,
        `the ${by} of an import cannot be sensitive or ephemeral`,
        "If it is no secret, wrap it in nonsensitive().",
      );
    const reads = this.dependencies.of(block, this.root, slot);
    if (value.kind === "string" && !value.marks) return { import: value.value, reads };
    return { import: toKernel(object([[by, value]]), expression) as Evaluated["import"], reads };
  }

  placeOf(module: ModuleInstance, { address, resource }: ResourceInstance): Span | undefined {
    const group = this.#groups.get(within(module.linked.node.address, resource.address));
    return unlessFailing(() => group?.wishes.get())?.get(address)?.block.expression;
  }

  /** Every target must be declared. */
  check(isDeclared: (address: Address) => boolean, report: Report): void {
    for (const [address, { blocks, wishes }] of this.#groups) {
      const hasBlock = blockAt(this.root.linked.node, address) !== undefined;
      const known = hasBlock
        ? gather(report, () => wishes.get())
        : new Map(blocks.map((block) => [address, { block }]));
      for (const [target, { block }] of known ?? []) {
        if (!isDeclared(target as Address))
          report({
            summary: `${target} is imported, and not declared`,
            at: [block.to],
            next: hasBlock
              ? "Correct the address."
              : 'Correct the address, or write its resource block: "pravo plan -generate-config-out=generated.tf" does that.',
          });
      }
    }
  }

  #wishesOf(blocks: readonly Import[]): Map<string, Wish> | undefined {
    const wishes = new Map<string, Wish>();
    for (const block of blocks) {
      const slots = this.root.slots(block).all();
      for (const slot of slots ?? []) {
        const keys: (Key | undefined)[] = [];
        const address = formatTarget(
          targetOf(block.to, "to", (key) => keys[keys.push(keyOf(key, slot)) - 1]),
        );
        if (keys.includes(undefined)) return undefined;
        const rival = wishes.get(address);
        if (rival) fail([block.at, rival.block.at], `${address} is imported twice`, "Keep one import.");
        wishes.set(address, { block, slot });
      }
      if (!slots) return undefined;
    }
    return wishes;
  }
}

const isSameProvider = (a: ReturnType<typeof configurationOf>, b: typeof a) =>
  a.source === b.source && a.block === b.block;

/** Undefined while it is unknown. */
function keyOf(expression: Expression, { scope }: Slot): Key | undefined {
  const value = evaluate(expression, scope);
  if (value.marks & (SENSITIVE | EPHEMERAL))
    fail(expression, "a key in an address cannot be sensitive or ephemeral", "Use another value.");
  if (value.kind === "unknown") return undefined;
  const key =
    value.kind === "string" ? value.value : value.kind === "number" ? toSafeInteger(value.value) : undefined;
  return key ?? fail(expression, "a key in an address is a string or a whole number", "Correct its value.");
}
