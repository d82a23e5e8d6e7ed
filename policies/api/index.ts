// The `pravo/policy` entry. Like all of policies/, it runs inside the sandbox, without Node.
import { overlaps, parsePath } from "../runtime/paths.ts";
import { checkPolicy } from "../runtime/shape.ts";
import type { Path, Policy } from "./types.ts";

export type * from "./types.ts";

/** Gives a policy its types, and throws if it is malformed. */
export function definePolicy(policy: Policy): Policy {
  return checkPolicy(policy);
}

/** Whether all of a change's `after`, a resource's `attributes` or a provider's `settings` at `path` can be read. Asking leaves nothing undecided. */
export function isKnown(change: { readonly unknown: readonly string[] }, ...path: Path): boolean {
  return !change.unknown.some((unknown) => overlaps(parsePath(unknown), path));
}
