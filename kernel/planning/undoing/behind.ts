import type { Address } from "../../model/address.ts";
import { ensure } from "../../model/collections.ts";
import { PravoError, type Diagnostic } from "../../model/diagnostics.ts";
import { describeAge } from "../../model/duration.ts";
import { destroys } from "../../model/plan/change.ts";
import type { Plan } from "../../model/plan/plan.ts";
import type { Undoing } from "../../model/plan/undoing.ts";
import { count, listSome } from "../../model/words.ts";

const MOST_TRANSACTIONS = 10;

const EFFECTS: Record<Undoing["effect"], string> = {
  destroy: "destroys",
  revert: "returns to an earlier declaration",
  restore: "brings back",
};

const CATCH_UP = "Bring the checkout up to date, and plan again.";

export const isBehind = ({ standing }: Pick<Undoing, "standing">) =>
  standing === "lacks-commit" || standing === "never-held";

export function warningsOf(undoes: readonly Undoing[], now: number): Diagnostic[] {
  const [behind, doubtful] = [
    undoes.filter(isBehind),
    undoes.filter(({ standing }) => standing === "unknown"),
  ];
  const warnings: Diagnostic[] = [];
  if (behind.length > 0)
    warnings.push({ ...describe("this checkout is behind", behind, now), next: CATCH_UP });
  if (doubtful.length > 0) {
    const next = "Neither git nor this folder shows whether it has seen that work. Check that this is meant.";
    warnings.push({ ...describe("this checkout may be out of date", doubtful, now), next });
  }
  return warnings;
}

/** For a plan that nobody is asked about. With `only`, just those changes count. */
export function requireUpToDate(plan: Plan, only?: readonly Address[]): void {
  const behind = undoneBy(plan, only).filter(isBehind);
  if (behind.length === 0) return;
  throw new PravoError("stale", {
    ...describe("this checkout is behind", behind, Date.parse(plan.created)),
    next: `Nothing was changed. ${CATCH_UP} To undo that work on purpose, pass --allow-revert.`,
  });
}

/** For a plan that was made again after a wait: it may destroy and revert only what the first one did. */
export function requireNoNewLoss(first: Plan, second: Plan, only?: readonly Address[]): void {
  if (second.destroy) return;
  const doomedBy = ({ changes }: Plan) => changes.filter(destroys).map(({ address }) => address);
  const keyOf = ({ address, txn }: Undoing) => `${txn} ${address}`;
  const [doomed, undone] = [new Set(doomedBy(first)), new Set(first.undoes?.map(keyOf))];
  const destroyed = doomedBy(second).filter((address) => !doomed.has(address) && isIn(only, address));
  const reverted = undoneBy(second, only)
    .filter((undoing) => undoing.effect !== "destroy" && !undone.has(keyOf(undoing)))
    .map(({ address }) => address);
  if (destroyed.length + reverted.length === 0) return;

  const line = (verb: string, addresses: readonly Address[]) =>
    addresses.length > 0 ? [`- it ${verb} ${listSome(addresses)}`] : [];
  throw new PravoError("stale", {
    summary: "after the wait, the plan would undo work that the first plan left alone",
    detail: [...line("destroys", destroyed), ...line("reverts", reverted)].join("\n"),
    next: `Nothing was changed. ${CATCH_UP}`,
  });
}

/** What `plan --json` prints of them. */
export function undoingDocuments({ undoes = [] }: Plan) {
  return undoes.map((undoing) => {
    const { address: addr, effect, txn, actor, time, commit = null, standing } = undoing;
    return {
      addr,
      effect,
      txn,
      actor,
      time,
      commit,
      behind: standing === "unknown" ? null : isBehind(undoing),
    };
  });
}

const isIn = (only: readonly Address[] | undefined, address: Address) => !only || only.includes(address);

function undoneBy({ undoes = [] }: Plan, only?: readonly Address[]): Undoing[] {
  return undoes.filter(({ address }) => isIn(only, address));
}

function describe(lead: string, undoes: readonly Undoing[], now: number): Diagnostic {
  const byTxn = new Map<string, { by: Undoing; all: Undoing[] }>();
  for (const undoing of undoes.toSorted((a, b) => Date.parse(b.time) - Date.parse(a.time)))
    ensure(byTxn, undoing.txn, () => ({ by: undoing, all: [] })).all.push(undoing);

  const lines = [...byTxn.values()].slice(0, MOST_TRANSACTIONS).flatMap(({ by, all }) => [
    `${by.actor}, ${describeAge(now - Date.parse(by.time))} (${by.time})${groundsOf(by)}`,
    ...Object.entries(EFFECTS).flatMap(([effect, words]) => {
      const addresses = all.filter((undoing) => undoing.effect === effect).map(({ address }) => address);
      return addresses.length > 0 ? `  ${words}: ${listSome(addresses)}` : [];
    }),
  ]);
  if (byTxn.size > MOST_TRANSACTIONS)
    lines.push(`and ${count(byTxn.size - MOST_TRANSACTIONS, "transaction")} more`);
  const actors = listSome([...new Set([...byTxn.values()].map(({ by }) => by.actor))]);
  return { summary: `${lead}, and the plan undoes what ${actors} applied`, detail: lines.join("\n") };
}

function groundsOf({ standing, commit }: Undoing): string {
  const from = commit === undefined ? "" : `, from commit ${commit.slice(0, 12)}`;
  if (standing === "lacks-commit") return `${from}, which this checkout lacks`;
  return standing === "never-held" ? `${from}; this folder has never declared that` : from;
}
