import { definePolicy, type Approvals, type Policy } from "pravo/policy";
import { matcher } from "../runtime/patterns.ts";
import { destroyedType, loses } from "./changes.ts";
import { checkOptions, listOf, oneOf, optional, text, whole, type Named } from "./options.ts";

interface Options extends Named, Partial<Approvals> {
  /** By default, every type. */
  readonly types?: readonly string[];
}

/** Requires approvals, one by default, for a plan that deletes, replaces or forgets. */
export function approveDestroys(options: Options = {}): Policy {
  const checked = checkOptions("approveDestroys", options, {
    count: optional(whole),
    role: optional(oneOf("reader", "writer", "admin")),
    group: optional(text),
    types: optional(listOf(text)),
  });
  const { name = "approve-destroys", count = 1, role = "writer", group, types = ["*"] } = checked;
  const isCovered = matcher(types);
  return definePolicy({
    name,
    description: "A plan that destroys needs approval",
    beforeApply({ plan, requireApprovals }) {
      if (plan.changes.some((change) => loses(change) && isCovered(destroyedType(change)))) {
        requireApprovals({ count, role, group });
      }
    },
  });
}
