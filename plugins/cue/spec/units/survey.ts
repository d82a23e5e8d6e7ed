// What evaluating a part shows of its units, beyond what their text does.

import { originsOf, parsePath, PravoError, type Address, type Evaluated } from "../../../../kernel/index.ts";
import { isCheck } from "../checks.ts";
import type { Discovery } from "../discovery.ts";
import type { Groups } from "../groups.ts";
import { GROUP_FIELDS, isDirective } from "../role.ts";
import type { Role } from "./notes.ts";

const STRENGTH: readonly unknown[] = ["kept", "provider", "volatile"] satisfies Role[];

export const unitAt = (address: Address): string => String(parsePath(address)?.[0] ?? "");

export class Survey {
  readonly roles = new Map<string, Role>();

  constructor(
    /** Whether a unit of this name is declared, and left out of the part. Undefined if the part is all there is. */
    private readonly isLeftOut?: (name: string) => boolean,
  ) {}

  discovered({ declared, metaFields }: Discovery, groups: Groups): void {
    for (const { hosted } of declared) {
      const { tag, path } = hosted;
      if (tag.kind === "provider") this.#raise(path[0], path.length === 1 ? "provider" : "kept");
      else if (tag.kind === "data" || tag.kind === "ephemeral") this.#raise(path[0], "volatile");
      else if (isCheck(hosted)) this.#raise(path[0], "kept");
    }
    for (const { label, path } of metaFields) {
      const holder = path.slice(0, -1);
      if (groups.has(isDirective(label, holder.length) ? holder : path)) continue;
      // Whether it is a mistake turns on what the rest of the package refers to, or on the names beside its holder.
      this.#raise(path[0], "kept");
      if (this.isLeftOut && holder.length === 1 && GROUP_FIELDS.includes(String(label))) throw tooNarrow();
    }
  }

  evaluated(address: Address, evaluated: Evaluated): void {
    const from = originsOf(evaluated);
    if (evaluated.import !== undefined) this.#raise(unitAt(address), "volatile");
    if (evaluated.lifecycle.createBeforeDestroy || from.length > 0) this.#raise(unitAt(address), "kept");
    for (const origin of from.map(unitAt)) {
      if (this.isLeftOut?.(origin)) throw tooNarrow();
      this.#raise(origin, "kept");
    }
  }

  #raise(step: string | number | undefined, role: Role): void {
    const name = String(step);
    if (STRENGTH.indexOf(role) > STRENGTH.indexOf(this.roles.get(name))) this.roles.set(name, role);
  }
}

/** Nobody is shown it: at any mistake in a part, the kernel evaluates the whole spec. */
const tooNarrow = () =>
  new PravoError("invalid-spec", { summary: "this part of the spec depends on the rest" });
