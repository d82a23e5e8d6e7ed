import type { Address } from "../model/address.ts";
import { mutates } from "../model/plan/change.ts";
import type { Plan } from "../model/plan/plan.ts";
import type { Addressing } from "../ports/language.ts";
import type { Workspace } from "../run/workspace.ts";
import { outlineOf } from "../verdict/outline.ts";
import { select, withoutFinished } from "./selection.ts";

/** `only`, with the plan's changes in the place of each group. An address that is both names the one change. */
export function withGroupsSpelt(
  { changes }: Plan,
  only: readonly Address[] | undefined,
  addresses: Addressing,
): readonly Address[] | undefined {
  if (!only) return undefined;
  const planned = new Set(changes.map(({ address }) => address));
  const spelt = only.flatMap((typed) => {
    if (planned.has(typed)) return typed;
    const members = changes.filter(({ address }) => addresses.isUnder(address, typed));
    // A quiet change comes along if a real one needs it, and could otherwise only make the part stale.
    const wanted = members.some(mutates) ? members.filter(mutates) : members;
    return wanted.length > 0 ? wanted.map(({ address }) => address) : typed;
  });
  return [...new Set(spelt)];
}

export interface Part {
  /** With no group in it. */
  readonly only: readonly Address[];
  /** The plan, less what this part leaves for later. It is for showing only. */
  readonly shown: Plan;
  /** The changes that it leaves. */
  readonly left: readonly Address[];
}

/** What `only` takes of a plan that this run has just made. Throws unless that is a closed part. */
export async function partOfPlan(workspace: Workspace, plan: Plan, typed: readonly Address[]): Promise<Part> {
  const spelt = withGroupsSpelt(plan, typed, workspace.language.addresses);
  const only = (await withoutFinished(workspace, plan, spelt)) ?? [];
  const remaining = new Map(outlineOf(plan).steps.map((step) => [step.address, step]));
  const taken = new Set(
    select(plan, { remaining, conflicts: new Map() }, only, workspace.language.addresses).map(
      ({ address }) => address,
    ),
  );

  const rest = plan.changes.filter(({ address }) => !taken.has(address));
  const left = rest.filter(mutates).map(({ address }) => address);
  const awaited = new Set(rest.filter(({ action }) => action !== "record").map(({ address }) => address));
  const isAbout = ({ address }: { readonly address?: Address }) =>
    address === undefined || !awaited.has(address);
  const shown = {
    ...plan,
    changes: plan.changes.filter(({ address }) => taken.has(address)),
    drift: plan.drift.filter(({ address }) => taken.has(address)),
    outputs: plan.outputs.filter(({ after, follows }) =>
      after ? !follows.some((change) => awaited.has(change)) : left.length === 0,
    ),
    warnings: plan.warnings.filter(isAbout),
  };
  return { only, shown, left };
}
