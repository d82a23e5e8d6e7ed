import { is, listOf, oneOf, optional, shaped, type Shape } from "../model/format.ts";
import type { Timestamp } from "../model/time.ts";
import type { Attributes } from "../model/value.ts";

export interface Order {
  readonly actor: string;
  readonly time: Timestamp;
  readonly reason?: string;
}

export interface RequiredPlugin extends Pick<Order, "actor" | "time"> {
  readonly name: string;
  /** They take the place of the spec's. */
  readonly settings: Attributes;
}

/** What a state asks of every run, whatever its checkout says. */
export interface Rules {
  readonly plugins?: readonly RequiredPlugin[];
  /** Nothing more may be written. */
  readonly retired?: Order;
}

export const RULE_ACTIONS = ["plugin required", "plugin unrequired", "retired", "reopened"] as const;

/** A change to the rules, as the log tells of it. */
export interface RuleChange extends Order {
  readonly action: (typeof RULE_ACTIONS)[number];
  readonly plugin?: string;
}

export interface Amendment {
  readonly rules: Rules;
  readonly change: RuleChange;
}

/** `known` asks the store only if this run has not, and `recent` only if a write would have to. */
export type Freshness = "known" | "recent" | "latest";

/** Given the rules of a copy that is about to be written: what opens it in its new place, if it is retired. */
export type Reopen = (rules: Rules) => Amendment | undefined;

/** Where a state keeps its rules. */
export interface RulesHome {
  /** In milliseconds: how long after an amendment a write that was checked before it may still land. */
  readonly notice: number;

  read(freshness: Freshness): Promise<Rules>;

  /** Writes what `decide` makes of the latest rules, whoever else is writing them. False if it made nothing. */
  amend(decide: (rules: Rules) => Amendment | undefined): Promise<boolean>;
}

const ORDER: Shape<Order> = { actor: is.string, time: is.time, reason: optional(is.string) };

export const RULES: Shape<Rules> = {
  plugins: optional(
    listOf(shaped<RequiredPlugin>({ name: is.string, settings: is.struct, actor: is.string, time: is.time })),
  ),
  retired: optional(shaped(ORDER)),
};

export const RULE_CHANGE: Shape<RuleChange> = {
  ...ORDER,
  action: oneOf(...RULE_ACTIONS),
  plugin: optional(is.string),
};

/** Undefined unless they say that the state is retired. */
export function reopening({ retired, plugins }: Rules, order: Order): Amendment | undefined {
  return retired && { rules: { plugins }, change: { ...order, action: "reopened" } };
}
