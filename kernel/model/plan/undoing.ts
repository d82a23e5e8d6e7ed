import type { Address } from "../address.ts";
import type { Attribution } from "../record.ts";

/** Whether a checkout has seen a transaction. The two in the middle say why it is behind. */
export type Standing = "current" | "lacks-commit" | "never-held" | "unknown";

/** One change of a plan, and the transaction that it undoes. */
export interface Undoing extends Attribution {
  readonly address: Address;
  readonly effect: "destroy" | "revert" | "restore";
  readonly commit?: string;
  readonly standing: Standing;
}
