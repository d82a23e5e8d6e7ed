import type { Diagnostic } from "../model/diagnostics.ts";
import { is, listOf, oneOf, optional, shaped, type Shape } from "../model/format.ts";
import type { Timestamp } from "../model/time.ts";
import { META } from "../ports/keys.ts";
import { RULE_CHANGE, RULES } from "../ports/rules.ts";
import type { Amendment, Freshness, RuleChange, Rules, RulesHome } from "../ports/rules.ts";
import type { Fetched, Objects } from "./objects.ts";

export interface Meta {
  /** Tells this state from any other, wherever it is copied to. */
  readonly lineage: string;
  readonly created: Timestamp;
  /** Once the state is sealed, its admin chain has the rules, and these no longer count. */
  readonly rules?: Rules;
  /** Oldest first. */
  readonly acts?: readonly RuleChange[];
  /** The first release reads no log in an unsealed state, so this is what makes it refuse one with a rejected plan. */
  readonly hasRejections?: true;
  /** From the first write of a copy into an empty place to its last. A part of a state could pass for a smaller one. */
  readonly isArriving?: true;
}

export const META_SHAPE: Shape<Meta> = {
  lineage: is.string,
  created: is.time,
  rules: optional(shaped(RULES)),
  acts: optional(listOf(shaped(RULE_CHANGE))),
  hasRejections: optional(oneOf(true)),
  isArriving: optional(oneOf(true)),
};

export function unfinishedCopy(location: string): Diagnostic {
  return {
    summary: `${location} holds only a part of a state: the copy into it has not finished`,
    next: 'If the "pravo state push" or "pravo state pull" that began it is no longer running, run it again.',
  };
}

export function amended(meta: Meta, { rules, change }: Amendment): Meta {
  const isEmpty = !rules.retired && !rules.plugins?.length;
  return { ...meta, rules: isEmpty ? undefined : rules, acts: [...(meta.acts ?? []), change] };
}

/** Every run reads `meta.json`, so an unsealed state keeps its rules there, where they cost no request. */
export class MetaFile implements RulesHome {
  readonly notice = 0;
  #known: Rules | undefined;

  constructor(private readonly objects: Objects) {}

  async fetch(): Promise<Fetched<Meta> | undefined> {
    return this.#noted(await this.objects.read(META_SHAPE, META));
  }

  /** `change` returns undefined to write nothing. */
  async update(change: (meta: Meta | undefined) => Meta | undefined): Promise<Fetched<Meta> | undefined> {
    return this.#noted(await this.objects.update(META_SHAPE, META, change));
  }

  async read(freshness: Freshness): Promise<Rules> {
    if (!this.#known || freshness === "latest") await this.fetch();
    return this.#known ?? {};
  }

  async amend(decide: (rules: Rules) => Amendment | undefined): Promise<boolean> {
    let amendment: Amendment | undefined;
    await this.update((meta) => {
      amendment = meta && decide(meta.rules ?? {});
      return meta && amendment && amended(meta, amendment);
    });
    return amendment !== undefined;
  }

  #noted(meta: Fetched<Meta> | undefined): Fetched<Meta> | undefined {
    this.#known = meta?.data.rules ?? {};
    return meta;
  }
}
