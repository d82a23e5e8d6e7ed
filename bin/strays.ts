import { PravoError, suggestAddress, type Address, type Plan, type Workspace } from "../kernel/host.ts";

/** For a filter, where an empty answer is no error, and would hide a slip. */
export function warnIfMistyped(workspace: Workspace, typed: Address, among: readonly Address[]): void {
  const { addresses } = workspace.language;
  if (among.some((address) => addresses.isUnder(address, typed))) return;
  const next = suggestAddress(typed, among, addresses);
  if (next) workspace.warn({ summary: `nothing matches ${typed}`, next });
}

/** `known` are further addresses that it may rightly name. */
export async function warnIfUnrecorded(
  workspace: Workspace,
  typed: readonly Address[],
  known: readonly Address[] = [],
): Promise<void> {
  const snapshot = await (await workspace.state()).snapshot().catch((error: unknown) => {
    // The log of a damaged state is still read, and a guess is not worth failing that.
    if (!(error instanceof PravoError)) throw error;
  });
  if (!snapshot) return;
  for (const address of typed) warnIfMistyped(workspace, address, [...snapshot.records.keys(), ...known]);
}

export function warnOfIdleAllowances(
  workspace: Workspace,
  plan: Plan,
  allowCreate: readonly Address[] = [],
): void {
  if (allowCreate.length === 0) return;
  const planned = new Set(plan.changes.map(({ address }) => address));
  for (const typed of allowCreate.filter((address) => !planned.has(address)))
    workspace.warn({
      summary: `--allow-create names ${typed}, which the plan does not create`,
      next: suggestAddress(typed, planned),
    });
}
