import type { Address } from "../model/address.ts";
import { widenClaim, type Wanted } from "../run/claiming.ts";
import type { Workspace } from "../run/workspace.ts";
import { withReads } from "../state/claims.ts";
import type { Reads } from "../state/queries.ts";
import type { Transaction } from "../state/transaction.ts";
import type { Binding } from "../verdict/estate/survey.ts";

/** A hook whose questions keep changing has its claim widened in place after this many. */
const MOST_RESTARTS = 3;

/** Hooks have read more of the estate than the claim covers, and nothing is written yet. */
class TooNarrow extends Error {
  constructor(readonly reads: Reads) {
    super("the claim does not cover what hooks have read");
  }
}

export type Coverage = (transaction: Transaction) => Pick<Binding, "claimed" | "isHeld" | "cover">;

/**
 * Runs `attempt` under a claim that covers what hooks read of the estate. Until the transaction begins, a claim that
 * is too narrow is given up and asked for anew, since two runs that widen theirs in place may wait for each other.
 */
export async function coveringReads<T>(
  workspace: Workspace,
  wanted: Wanted,
  { expected, timeout }: { readonly expected?: Reads; readonly timeout?: number },
  attempt: (wanted: Wanted, coverage: Coverage) => Promise<T>,
): Promise<T> {
  let claimed = expected;
  let held: ReadonlySet<Address> | undefined;
  const isHeld = (address: Address) =>
    (held ??= new Set([...wanted.exclusive, ...wanted.shared])).has(address);
  for (let restarts = 0; ; restarts++) {
    const coverage: Coverage = (transaction) => ({
      claimed,
      isHeld,
      cover: (reads) =>
        transaction.hasBegun || restarts === MOST_RESTARTS
          ? widenClaim(workspace, transaction.lease, reads, timeout)
          : Promise.reject(new TooNarrow(reads)),
    });
    try {
      return await attempt(claimed ? withReads(wanted, claimed) : wanted, coverage);
    } catch (error) {
      if (!(error instanceof TooNarrow)) throw error;
      claimed = error.reads;
    }
  }
}
