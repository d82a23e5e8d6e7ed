import { definePolicy, type Change, type Policy, type Resource } from "pravo/policy";
import { matcher } from "../runtime/patterns.ts";
import { listSome } from "./changes.ts";
import { checkOptions, func, listOf, optional, text, type Kind, type Named } from "./options.ts";

interface Options extends Named {
  /** Resource types, in which `*` stands for any characters. */
  readonly types: readonly string[];
  readonly max: number;
  /** What one resource takes of the budget; 1 by default. */
  readonly cost?: (resource: Resource) => number;
  /** What the numbers count, such as "USD a month". */
  readonly unit?: string;
}

const amount: Kind = {
  expected: "a number, not below 0",
  fits: (value) => typeof value === "number" && value >= 0 && value < Infinity,
};

/** So that 0.1 and 0.2 fit a budget of 0.3. */
const rounded = (sum: number) => Number(sum.toPrecision(12));

/** Denies a plan that adds to the cost of these types and leaves it above `max`. An unknown cost is denied too. */
export function budget(options: Options): Policy {
  const kinds = { types: listOf(text), max: amount, cost: optional(func), unit: optional(text) };
  const { name = "budget", types, max, cost = () => 1, unit } = checkOptions("budget", options, kinds);
  const isCounted = matcher(types);
  const said = (sum: number) => (unit ? `${sum} ${unit}` : String(sum));

  function costOf(resource: Resource): number {
    const found: unknown = cost(resource);
    if (amount.fits(found)) return found as number;
    throw new TypeError(`the cost of ${resource.addr} is ${String(found)}, and must be ${amount.expected}`);
  }

  /** What no longer has a price can still be changed to something that has. */
  function costBefore(change: Change, now: Resource): number {
    const { addr, from, action, before, before_type: type, import: id } = change;
    if (!before || type === null || !isCounted(type) || id !== null) return 0;
    try {
      return costOf({
        addr: from ?? addr,
        type,
        attributes: before,
        unknown: [],
        get provider() {
          // The old object may lie elsewhere, such as in a cheaper region, and a change does not say where.
          if (action === "replace") throw new Error("its provider is not known");
          return now.provider;
        },
      });
    } catch {
      return 0;
    }
  }

  return definePolicy({
    name,
    description: `The cost of ${types.join(", ")} stays within ${said(max)}`,
    async beforeApply({ plan, estate, warn, deny }) {
      const changes = plan.changes.filter(
        ({ type, action }) => isCounted(type) && !["delete", "forget", "read"].includes(action),
      );
      // A plan that cannot add to the cost asks nothing, and so waits for no other apply.
      if (changes.length === 0) return;

      const found = await Promise.all(types.map((type) => estate.ofType(type)));
      const counted = new Map(found.flat().map((resource) => [resource.addr, resource]));
      const total = rounded([...counted.values()].reduce((sum, resource) => sum + costOf(resource), 0));
      if (total <= max) return;

      // A saving does not make up for a rise: it may be applied on its own, and another plan may spend it.
      const dearer = changes.filter((change) => {
        const now = counted.get(change.addr);
        return now && costOf(now) > costBefore(change, now);
      });
      const excess = `${types.join(", ")} would come to ${said(total)}, and the budget is ${said(max)}`;
      if (dearer.length === 0) warn(`${excess}, but this plan adds nothing to that`);
      else deny(`${excess}. The plan adds to it with ${listSome(dearer.map(({ addr }) => addr))}`);
    },
  });
}
