// Which units a plan must evaluate: those that an edit or a doubt reaches, and all that these read.

import {
  ensure,
  reachable,
  type Address,
  type Part,
  type Range,
  type Unrecorded,
} from "../../../../kernel/index.ts";
import type { Division } from "./division.ts";
import { packNotes, type Instance } from "./notes.ts";
import { instanceAt, unitAt, type FileUnits, type Unit } from "./unit.ts";

/** A module call of which only some instances are evaluated. */
interface Narrowed {
  /** The instances to evaluate, and those that have left. */
  readonly chosen: ReadonlySet<string>;
  readonly prints: ReadonlyMap<string, string>;
}

const unitsWhere = (files: ReadonlyMap<string, FileUnits> | undefined, test: (unit: Unit) => boolean) =>
  [...(files?.values() ?? [])].flatMap(({ units }) => units.filter(test));

export class Reach implements Omit<Part, "begin"> {
  /** The units to evaluate, and those that have left. */
  readonly names: ReadonlySet<string>;
  readonly #reached: ReadonlySet<string>;
  readonly #narrowed = new Map<string, Narrowed>();

  constructor(
    private readonly division: Division,
    doubts: readonly Address[],
  ) {
    const { files, notes, readsOf, readersOf, frameReads, imported } = division;
    const special = unitsWhere(files, ({ role }) => role !== "plain");
    const kept = special.map(({ name }) => name);
    const edited = [
      ...division.edited(),
      ...special.flatMap(({ name, role }) => (role === "volatile" ? name : [])),
    ];
    const onceKept = unitsWhere(notes?.files, ({ role }) => role !== "plain").map(({ name }) => name);

    this.#reached = reachable([...edited, ...imported, ...doubts.map(unitAt)], readersOf);
    // What no longer inherits `create_before_destroy` has changed too.
    const former = reachable(onceKept, (name) => division.noted(name)?.reads ?? []);
    this.names = reachable([...this.#reached, ...kept, ...former, ...frameReads], readsOf);

    const whole = new Set([...edited, ...frameReads, ...doubts.filter((at) => !instanceAt(at)).map(unitAt)]);
    const doubtsIn = new Map<string, Address[]>();
    for (const address of doubts) ensure(doubtsIn, unitAt(address), () => []).push(address);
    for (const [name, noted] of notes?.instances ?? []) {
      // Whoever reads a call may read any instance of it.
      if (!this.#reached.has(name) || whole.has(name) || former.has(name) || readersOf(name).length > 0)
        continue;
      const { prints, late = [] } = division.instancesOf(name) ?? {};
      if (!prints || late.some((read) => this.#reached.has(read))) continue;
      const differing = [...prints.keys(), ...noted.keys()].filter(
        (at) => prints.get(at) !== noted.get(at)?.[0],
      );
      const doubted = (doubtsIn.get(name) ?? []).flatMap((address) => instanceAt(address) ?? []);
      this.#narrowed.set(name, { prints, chosen: new Set([...differing, ...doubted]) });
    }
  }

  get ranges(): Range[] {
    const groups = [...this.names].flatMap((name) => [...(this.#narrowed.get(name)?.chosen ?? [name])]);
    return groups
      .filter((group) => group.includes(".") && !/^(?:var|local)\./.test(group))
      .flatMap((group): Range[] => [
        [group, group],
        [`${group}.`, `${group}/`],
        [`${group}[`, `${group}\\`],
      ]);
  }

  get skipped(): number {
    let size = 0;
    for (const { units } of this.division.notes?.files.values() ?? [])
      for (const unit of units) size += unit.size;
    for (const name of this.names) size -= this.division.noted(name)?.size ?? 0;
    for (const [name, { chosen }] of this.#narrowed)
      for (const [address, instance] of this.division.notes?.instances.get(name) ?? [])
        if (!chosen.has(address)) size += instance[1];
    return size;
  }

  readonly has = (address: string): boolean => {
    const name = unitAt(address);
    return this.#narrowed.get(name)?.chosen.has(instanceAt(address) ?? "") ?? this.names.has(name);
  };

  mayChange(address: Address): boolean {
    return this.#reached.has(unitAt(address)) && this.has(address);
  }

  notes(resources: readonly Address[], secrets: Unrecorded): string | undefined {
    const { files, frame, frameTexts, coarseFrame, units, notes } = this.division;
    if (this.division.hasVariableWith(secrets)) return undefined;
    // With no print, each counts as edited whenever its file is parsed.
    const secretive = this.division.unitsWith(secrets, this.names);
    if (!resources.every((address) => units.has(unitAt(address)))) return undefined;
    const sizes = new Map<string | undefined, number>();
    for (const address of resources)
      for (const group of [unitAt(address), instanceAt(address)])
        sizes.set(group, (sizes.get(group) ?? 0) + 1);

    const instances = new Map([...(notes?.instances ?? [])].filter(([name]) => !this.names.has(name)));
    for (const name of this.names) {
      const { prints } = this.#narrowed.get(name) ?? this.division.instancesOf(name) ?? {};
      if (!prints) continue;
      const sizeOf = (at: string) =>
        (this.has(at) ? sizes.get(at) : notes?.instances.get(name)?.get(at)?.[1]) ?? 0;
      const each = new Map(
        Array.from(prints, ([at, print]): [string, Instance] => [at, [print, sizeOf(at)]]),
      );
      instances.set(name, each);
      sizes.set(
        name,
        [...each.values()].reduce((sum, [, size]) => sum + size, 0),
      );
    }
    const sized = (unit: Unit): Unit => {
      const size =
        (this.names.has(unit.name) ? sizes.get(unit.name) : this.division.noted(unit.name)?.size) ?? 0;
      if (secretive.has(unit.name)) return { ...unit, size, print: "" };
      return size === unit.size ? unit : { ...unit, size };
    };
    const touched = new Set([...this.names].map((name) => units.get(name)?.file));
    const isUntouched = (name: string) => files.get(name) === notes?.files.get(name) && !touched.has(name);
    const counted = Array.from(
      files,
      ([name, file]) => [name, isUntouched(name) ? file : { ...file, units: file.units.map(sized) }] as const,
    );
    return packNotes({
      frame: frameTexts.some((text) => secrets.areIn(text)) ? coarseFrame : frame,
      files: new Map(counted),
      instances: secretive.size > 0 ? new Map() : instances,
    });
  }
}
