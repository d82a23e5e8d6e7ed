import { PravoError } from "../../model/diagnostics.ts";
import { reopening, type Order } from "../../ports/rules.ts";
import { requireRole } from "../../ports/trust.ts";
import { claim, requestOf } from "../../run/claiming.ts";
import { announce } from "../../run/observers.ts";
import type { Workspace } from "../../run/workspace.ts";
import type { State } from "../../state/state.ts";
import { lostClaim } from "../../state/transaction.ts";
import { orderOf } from "../rules.ts";
import { fingerprintOf, readReceipt, type Receipt } from "./receipt.ts";

export interface Retirement {
  readonly location: string;
  /** An earlier one's, unless `isNew`. */
  readonly order: Order;
  readonly isNew: boolean;
  /** The last that this root pulled. */
  readonly copy?: Pick<Receipt, "folder" | "time"> & { readonly isCurrent: boolean };
}

/** Closes the state to every write, once no run holds a claim on it. One write does that, so a kill leaves no half. */
export async function retireState(workspace: Workspace, lockTimeout?: number): Promise<Retirement> {
  const state = await stateToRule(workspace, "retire the state");
  const { home } = state.rulebook;
  const isOpen = !(await home.read("latest")).retired;
  const wanted = { kind: "retirement", exclusive: [], shared: [] } as const;
  const [request, { lease: span }] = [await requestOf(workspace, wanted), await workspace.settings()];
  const lease = isOpen ? (await claim(workspace, request, span, lockTimeout)).lease : undefined;
  lease?.keepAlive();

  let order = await orderOf(workspace);
  let isNew: boolean;
  try {
    // Damage could no longer be repaired here, and would keep the state from being pulled.
    if (lease) await state.snapshot({ isThorough: true });
    if (lease && !(await lease.confirm())) throw lostClaim();
    // If it is retired already, this only pins that, which a run that was killed may not have done.
    isNew = await home.amend((rules) => {
      order = rules.retired ?? order;
      if (rules.retired) return undefined;
      if (!lease) throw lostClaim();
      return { rules: { ...rules, retired: order }, change: { ...order, action: "retired" } };
    });
  } finally {
    await lease?.release();
  }
  if (isNew) announce(workspace, () => ({ kind: "state.retired" }));
  // Storing, approving or rejecting a plan takes no claim, and a pull that came at once could miss it.
  if (isNew && home.notice > 0) await state.runtime.sleep(home.notice, workspace.options.signal);

  const receipt = await readReceipt(workspace, state);
  const copy = receipt && {
    folder: receipt.folder,
    time: receipt.time,
    isCurrent: receipt.fingerprint === (await fingerprintOf(state)),
  };
  return { location: state.store.location, order, isNew, copy };
}

/** For a retirement that was a mistake. `isNew` is false if the state was open. */
export async function reopenState(workspace: Workspace): Promise<Pick<Retirement, "location" | "isNew">> {
  workspace.run.states.reopen();
  const state = await stateToRule(workspace, "reopen the state");
  await state.rulebook.requirePlugins();
  const order = await orderOf(workspace);
  const isNew = await state.rulebook.home.amend((rules) => reopening(rules, order));
  if (isNew) announce(workspace, () => ({ kind: "state.reopened" }));
  return { location: state.store.location, isNew };
}

async function stateToRule(workspace: Workspace, action: string): Promise<State> {
  if (!workspace.options.reason?.trim()) {
    throw new PravoError("failed", {
      summary: `it takes a reason to ${action}`,
      next: "Pass --reason. Everyone whose write is refused reads that of a retirement, so name the new place there.",
    });
  }
  const state = await workspace.state();
  requireRole(state.seal?.trust, "admin", action);
  if (await state.meta()) return state;
  throw new PravoError("failed", {
    summary: `${state.store.location} holds no state`,
    next: "Check $settings.state, and the tags or the workspace.",
  });
}
