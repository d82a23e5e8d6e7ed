// Which units a plan must evaluate: those that an edit or a doubt reaches, and all that these use.

import {
  ensure,
  reachable,
  type Address,
  type Evaluation,
  type Part,
  type ProviderPackage,
  type Range,
  type Unrecorded,
} from "../../../../kernel/index.ts";
import type { Package } from "../../eval/package.ts";
import type { File } from "../../syntax/ast.ts";
import { addressOf, isUnder } from "../addresses.ts";
import { FORGET, SETTINGS_FIELDS } from "../role.ts";
import { NAMELESS, type Division } from "./division.ts";
import { packNotes, type Noted, type Notes } from "./notes.ts";
import { Survey, unitAt } from "./survey.ts";

export type Begin = (main: Package, providers: readonly ProviderPackage[], survey: Survey) => Evaluation;

const ALWAYS = [NAMELESS, FORGET, ...SETTINGS_FIELDS];

const groupOf = (name: string) => addressOf([name]);

/** Undefined if the rest cannot be left alone. */
export function partOf(
  division: Division,
  notes: Notes | undefined,
  doubts: readonly Address[],
  begin: Begin,
) {
  // The state may hold addresses of any spelling.
  if (!doubts.every((address) => isUnder(address, groupOf(unitAt(address))))) return undefined;
  const part = new PackagePart(division, notes, doubts.map(unitAt), begin);
  // It may now cover a resource that is still declared.
  return notes && part.mayChange(groupOf(FORGET)) ? undefined : part;
}

class PackagePart implements Part {
  readonly #noted: ReadonlyMap<string, Noted>;
  readonly #reached: ReadonlySet<string>;
  /** The units to evaluate, those that have left, and their files. */
  readonly #members: ReadonlySet<string | File>;
  readonly #survey: Survey;
  #package: Package | undefined;

  constructor(
    private readonly division: Division,
    private readonly earlier: Notes | undefined,
    doubts: readonly string[],
    private readonly beginWith: Begin,
  ) {
    const { units, volatileImports, loaded } = division;
    const noted = (this.#noted = new Map(earlier?.units.map((unit) => [unit[0], unit])));
    const [stirred, kept] = [[...doubts, ...volatileImports], [...ALWAYS]];
    for (const [name, { print }] of units) if (noted.get(name)?.[1] !== print) stirred.push(name);
    for (const [name, , , role] of noted.values()) {
      const isVolatile = role === "provider" ? division.isVolatile(name) : role === "volatile";
      if (isVolatile || !units.has(name)) stirred.push(name);
      else if (role) kept.push(name);
    }
    const edited = loaded.main.files.filter(
      ({ source: { name } }) => earlier?.files[name] !== loaded.digests.get(name),
    );

    this.#reached = reachable(stirred, (name) => {
      const givesOnlyTypes =
        noted.get(name)?.[3] === "provider" && !division.redefinesTypes && division.isPlainField(name);
      const users = division.usersOf(name, ({ names }) => !givesOnlyTypes || names.includes(name));
      return [...users, ...division.aliasesOf(name)];
    });
    this.#members = reachable<string | File>([...this.#reached, ...kept, ...edited], (member) =>
      typeof member === "string"
        ? [...division.needsOf(member), ...division.filesOf(member)]
        : division.vouchersOf(member),
    );
    this.#survey = new Survey(earlier && ((name) => units.has(name) && !this.#members.has(name)));
  }

  begin(providers: readonly ProviderPackage[]): Evaluation {
    const { main } = this.division.loaded;
    return this.beginWith(this.earlier ? (this.#package ??= this.#sliced()) : main, providers, this.#survey);
  }

  has(address: Address): boolean {
    return this.#members.has(unitAt(address));
  }

  mayChange(address: Address): boolean {
    return this.#reached.has(unitAt(address));
  }

  get ranges(): Range[] {
    return this.#names.map(groupOf).flatMap((group): Range[] => [
      [group, group],
      [`${group}.`, `${group}/`],
      [`${group}[`, `${group}\\`],
    ]);
  }

  get skipped(): number {
    let skipped = 0;
    for (const [name, , size] of this.#noted.values()) if (!this.#members.has(name)) skipped += size;
    return skipped;
  }

  notes(resources: readonly Address[], secrets: Unrecorded): string | undefined {
    const { units, redefinesTypes, loaded } = this.division;
    const embedded = loaded.packages.flatMap((each) => [...each.embedded.values()]);
    // Their digests are in the prints of many units.
    if (
      embedded
        .map((bytes) => bytes.toString().trim())
        .some((text) => secrets.areIn(text) || secrets.areMadeOf(text))
    )
      return undefined;

    const byUnit = new Map<string, Address[]>();
    for (const address of resources) ensure(byUnit, unitAt(address), () => []).push(address);
    const { roles } = this.#survey;
    // An edit may end what a unit passes on to those that it uses, such as `create_before_destroy`.
    const kept = reachable(roles.keys(), (name) => this.division.needsOf(name));

    const roleOf = (name: string) => {
      const found = roles.get(name) ?? (kept.has(name) ? "kept" : undefined);
      const role = found === "provider" && !this.division.isPlainField(name) ? "kept" : found;
      return role !== "provider" && this.division.isVolatile(name) ? "volatile" : role;
    };
    const noteOn = (name: string, full: string): Noted => {
      const [size, role] = [byUnit.get(name)?.length ?? 0, roleOf(name)];
      // One that reads the environment may have a secret's default.
      const print = this.division.isVolatile(name) || this.division.givesAway(name, secrets) ? "" : full;
      return role ? [name, print, size, role] : [name, print, size];
    };
    return packNotes({
      redefinesTypes,
      files: Object.fromEntries(
        loaded.main.files.map(({ source: { name } }) => [name, loaded.digests.get(name)]),
      ),
      units: Array.from(
        units,
        ([name, { print }]) =>
          (this.#members.has(name) ? undefined : this.#noted.get(name)) ?? noteOn(name, print),
      ),
    });
  }

  get #names(): string[] {
    return [...this.#members].filter((member) => typeof member === "string");
  }

  #sliced(): Package {
    const { units, loaded } = this.division;
    const decls = new Set(this.#names.flatMap((name) => units.get(name)?.decls ?? []));
    const files = loaded.main.files
      .filter((file) => this.#members.has(file))
      .map((file) => ({ ...file, decls: file.decls.filter((decl) => decls.has(decl)) }));
    return { ...loaded.main, files };
  }
}
