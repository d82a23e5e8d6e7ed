import type { Address } from "../model/address.ts";
import { entryOf } from "../model/collections.ts";
import { describeCycle } from "../model/cycle.ts";
import { PravoError, throwAll } from "../model/diagnostics.ts";
import { cycles, leadingAhead } from "../model/graph.ts";
import type { Deferred, Evaluated, Evaluation, Range, SpecNode, TypedNode } from "../ports/spec.ts";

/** The nodes that an evaluation has revealed so far, and what each of them reads. */
export class SpecGraph {
  readonly nodes = new Map<Address, SpecNode>();
  deferred: readonly Deferred[] = [];
  /** No part was deferred with every value unknown, so no value adds a node or takes one away. */
  readonly isFixed: boolean;
  /** Each node as it is with every value unknown. */
  readonly initial: ReadonlyMap<Address, Evaluated>;
  readonly #latest = new Map<Address, Evaluated>();
  readonly #prerequisites = new Map<Address, readonly Address[]>();

  constructor(
    readonly evaluation: Evaluation,
    /** Set if it is of a part of the spec: where the records of that part lie. */
    readonly ranges?: readonly Range[],
  ) {
    this.discover();
    this.initial = new Map(this.#latest);
    this.isFixed = this.deferred.length === 0;
  }

  /** Takes in the nodes that are new, or were waiting for a deferred part. Throws for mistakes and cycles. */
  discover(): void {
    const { nodes, deferred } = this.evaluation.discover();
    this.deferred = deferred;
    const errors: unknown[] = [];
    for (const node of nodes) {
      this.nodes.set(node.address, node);
      try {
        if (this.#latest.get(node.address)?.deferred !== false) this.evaluate(node.address);
      } catch (error) {
        errors.push(error);
      }
    }
    throwAll(errors);
    this.requireNoCycle();
  }

  requireNoCycle(): void {
    const edges = (address: Address) => this.prerequisites(address);
    // Most specs have few nodes that read a later one.
    const groups = cycles(leadingAhead(this.nodes.keys(), edges), edges);
    throwAll(groups.map((group) => this.#cycleError(group)));
  }

  /** With the values supplied so far. A node that reads nothing is evaluated only once. */
  evaluate(address: Address): Evaluated {
    const latest = this.#latest.get(address);
    if (latest?.reads.length === 0 && !latest.deferred) return latest;
    const evaluated = this.evaluation.evaluate(address);
    this.#latest.set(address, evaluated);
    const { reads } = evaluated;
    const node = this.nodes.get(address);
    this.#prerequisites.set(address, node && "provider" in node ? [...reads, node.provider.address] : reads);
    return evaluated;
  }

  latest(address: Address): Evaluated {
    return entryOf(this.#latest, address);
  }

  /** What it read when it was last evaluated, and its provider. */
  prerequisites(address: Address): readonly Address[] {
    return this.#prerequisites.get(address) ?? [];
  }

  mayYetDeclare(address: Address): boolean {
    return this.deferred.some((part) => part.mayDeclare(address));
  }

  resources(): TypedNode[] {
    return [...this.nodes.values()].filter((node): node is TypedNode => node.kind === "resource");
  }

  #cycleError(group: readonly Address[]): PravoError {
    const edges = (address: Address) => this.prerequisites(address);
    return new PravoError(
      "invalid-spec",
      describeCycle(group, edges, (address) => this.evaluation.locate(address)),
    );
  }
}
