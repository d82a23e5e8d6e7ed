import type { Address } from "../model/address.ts";
import { sortedSet } from "../model/collections.ts";
import type { Diagnostic } from "../model/diagnostics.ts";
import { reachable, reversed } from "../model/graph.ts";
import { isPartial } from "../model/plan/options.ts";
import type { Deferred } from "../ports/spec.ts";
import { suggestAddress } from "../run/mistyped.ts";
import type { PlanContext } from "./context.ts";
import type { SpecGraph } from "./spec-graph.ts";

/**
 * The nodes and records that a plan covers: its targets and all that they need, less what it excludes and all that
 * needs that. Without either, it covers everything.
 */
export class Coverage {
  /** Undefined for a whole plan. */
  #covered: ReadonlySet<Address> | undefined;

  constructor(
    private readonly graph: SpecGraph,
    private readonly context: Pick<PlanContext, "workspace" | "options" | "snapshot">,
  ) {
    this.update();
  }

  readonly has = (address: Address): boolean => this.#covered?.has(address) ?? true;

  /** Takes in what the graph has revealed since. True if the plan now covers something more. */
  update(): boolean {
    const { options } = this.context;
    if (!isPartial(options)) return false;
    const { target = [], exclude = [], destroy } = options;
    const all = this.#all();
    const needs = (address: Address) => this.#needs(address);
    const barred = reachable(
      all.filter((address) => this.#isAmong(address, exclude)),
      reversed(all, needs),
    );
    const before = this.#covered ?? new Set();
    const wanted = [
      ...before,
      ...(target.length > 0 ? all.filter((address) => this.#isAmong(address, target)) : all),
      ...(destroy ? [] : this.#partsAmong(target).flatMap(({ waitsFor }) => waitsFor)),
    ];
    const covered = reachable(
      wanted.filter((address) => !barred.has(address)),
      needs,
    );
    if (destroy) this.#keepStandingOutputs(covered);
    else this.#addFedOutputs(covered, barred);
    this.#covered = covered;
    return [...covered].some((address) => !before.has(address));
  }

  /** The resources, data sources and outputs that it does not cover. Undefined for a whole plan. */
  get leftOut(): Address[] | undefined {
    if (!this.#covered) return undefined;
    const { options, snapshot } = this.context;
    const counts = (address: Address) =>
      options.destroy
        ? snapshot.resources.has(address) || snapshot.outputs.has(address)
        : this.graph.nodes.get(address)?.kind !== "provider";
    return sortedSet(this.#all().filter((address) => counts(address) && !this.has(address)));
  }

  /** The deferred parts that this plan would have covered. */
  deferred(isAnyWaiting: boolean): readonly Deferred[] {
    const { target = [], exclude = [] } = this.context.options;
    const parts = target.length > 0 && !isAnyWaiting ? this.#partsAmong(target) : this.graph.deferred;
    return parts.filter(
      ({ address, waitsFor }) => !this.#isAmong(address, exclude) && waitsFor.every(this.has),
    );
  }

  /** The addresses on the command line that name nothing, and so may be mistyped. */
  strays(): Diagnostic[] {
    const { options, workspace } = this.context;
    const all = this.#covered ? this.#all() : [];
    const isStray = (group: Address) =>
      !all.some((address) => this.#isAmong(address, [group])) && this.#partsAmong([group]).length === 0;
    return (["target", "exclude"] as const).flatMap((flag) =>
      (options[flag] ?? []).filter(isStray).map((group) => ({
        summary: `--${flag} names ${group}, which is in neither the spec nor the state`,
        next:
          suggestAddress(group, all, workspace.language.addresses) ??
          '"pravo graph" and "pravo state list" list the addresses.',
      })),
    );
  }

  #all(): Address[] {
    const { resources, outputs } = this.context.snapshot;
    return [...new Set([...this.graph.nodes.keys(), ...resources.keys(), ...outputs.keys()])];
  }

  /** A resource that this plan moves goes by both of its addresses. */
  #isAmong(address: Address, groups: readonly Address[]): boolean {
    const { workspace, snapshot } = this.context;
    const names = [address, snapshot.storedAt(address)];
    return groups.some((group) => names.some((name) => workspace.language.addresses.isUnder(name, group)));
  }

  #partsAmong(groups: readonly Address[]): Deferred[] {
    return this.graph.deferred.filter(
      (part) =>
        this.#isAmong(part.address, groups) ||
        groups.some((group) => part.mayDeclare(group) || this.#isAmong(group, [part.address])),
    );
  }

  /** What is built needs what it reads. What is destroyed needs its dependents to let go of it. */
  #needs(address: Address): readonly Address[] {
    const { graph } = this;
    const { options, snapshot } = this.context;
    const recorded = snapshot.resources.get(address);
    if (options.destroy) return recorded ? snapshot.dependentsOf(address) : [];
    if (graph.nodes.has(address)) return [...graph.prerequisites(address), ...this.#leaving(address)];
    if (!recorded) return [];

    const parts = graph.deferred.filter((part) => part.mayDeclare(address));
    if (parts.length > 0) return parts.flatMap(({ waitsFor }) => waitsFor);
    if (graph.evaluation.removalOf?.(address)?.forget) return [];
    return [...snapshot.dependentsOf(address), recorded.provider.address];
  }

  /** A data source is read once the records that have left its groups are destroyed. */
  #leaving(address: Address): Address[] {
    const { groups = [] } = this.graph.latest(address);
    if (groups.length === 0) return [];
    return [...this.context.snapshot.resources.keys()].filter(
      (other) => !this.graph.nodes.has(other) && this.#isAmong(other, groups),
    );
  }

  /** An output follows along if it is made only of what the plan covers. */
  #addFedOutputs(covered: Set<Address>, barred: ReadonlySet<Address>): void {
    for (const { kind, address } of this.graph.nodes.values()) {
      if (kind !== "output" || barred.has(address)) continue;
      const { reads, deferred } = this.graph.latest(address);
      if (!deferred && reads.length > 0 && reads.every((read) => covered.has(read))) covered.add(address);
    }
  }

  /** A destroy removes only the outputs that are made of something it destroys. */
  #keepStandingOutputs(covered: Set<Address>): void {
    const { graph } = this;
    const { resources, outputs } = this.context.snapshot;
    const fallen = reachable(
      [...covered].filter((address) => resources.has(address)),
      reversed(graph.nodes.keys(), (address) => graph.prerequisites(address)),
    );
    for (const address of outputs.keys()) {
      if (fallen.has(address)) covered.add(address);
      else covered.delete(address);
    }
  }
}
