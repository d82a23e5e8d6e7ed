import {
  announce,
  breakClaim,
  CACHE,
  describeClash,
  interruption,
  isLive,
  isObjectKey,
  isStanding,
  mapLimited,
  META,
  PravoError,
  readClaims,
  requireRole,
  verifyState,
  type Member,
  type State,
  type Workspace,
} from "../../../kernel/host.ts";
import { NOTICE, type MemberSeal, type SealStatus } from "../member-seal.ts";
import { announcingMembers } from "./events.ts";
import { innerStateTest } from "./nesting.ts";
import { sealerOf, sealOf } from "./own.ts";

// Sealing a state, and changing its members. Each may be killed at any point, and run again.

export interface SealReport extends SealStatus {
  readonly location: string;
  readonly lineage: string;
  readonly me: Member;
}

function stateToSeal(workspace: Workspace): Promise<State> {
  workspace.run.states.enrol();
  return workspace.state();
}

/** Lets a root that pins other states use this one unsealed. Gives its location. */
export async function allowUnsealed(workspace: Workspace): Promise<string> {
  const { store, seal } = await stateToSeal(workspace);
  if (seal) {
    throw new PravoError("failed", {
      summary: `${store.location} is sealed`,
      next: 'An admin pins it with "pravo seal init".',
    });
  }
  const { state: place } = await workspace.settings();
  sealerOf(workspace).allowUnsealed(store, workspace.run.states.ownContext(place));
  return store.location;
}

/** Undefined if the state is not sealed. */
export async function sealStatus(workspace: Workspace): Promise<SealReport | undefined> {
  const seal = sealOf(await stateToSeal(workspace));
  return seal && reportOf(seal);
}

/** `wasSealed` says that there was nothing to do but to pin it. */
export async function sealState(workspace: Workspace): Promise<SealReport & { wasSealed: boolean }> {
  const state = await stateToSeal(workspace);
  if (!state.seal) {
    await requireNoRun(state);
    // Sealing signs whatever is there.
    const { problems } = await verifyState(state);
    if (problems.length > 0) throw new PravoError("bad-state", problems);
    await beginSealing(workspace, state);
  }
  let wasSealed = false;
  const report = await administer(workspace, "seal the state", (seal) => {
    requireOwnOrPinned(seal);
    wasSealed = seal.status().unfinished !== "sealing";
  });
  return { ...report, wasSealed };
}

/** From then on the workspace gives the state as sealed. */
async function beginSealing(workspace: Workspace, state: State): Promise<void> {
  const { states } = workspace.run;
  const { state: place, crypto: suite } = await workspace.settings();
  const lineage = await state.prepareToWrite();
  const rules = (await state.meta())?.data.rules;
  await sealerOf(workspace).create(state.store, states.ownContext(place), { lineage, suite, rules });
  states.forgetOwn();
}

/** Whoever can write the store could seal it first, name the caller its admin, and keep the data key. */
function requireOwnOrPinned(seal: MemberSeal): void {
  const { founder, pinned } = seal.status();
  if (pinned > 0 || founder?.key === seal.trust.me.key) return;
  throw new PravoError("bad-state", {
    summary: `${seal.chainKey} in ${seal.raw.location} was begun with a key that is not yours, and nothing here pins it`,
    next: 'Get pravo.trust from version control. If it is lost, check each key that "pravo seal status" lists; "pravo seal rekey" then pins them.',
  });
}

export function addMember(workspace: Workspace, member: Member): Promise<SealReport> {
  return administer(workspace, "add a member", ({ admin }, reason) => admin.admit(member, reason));
}

export function removeMember(workspace: Workspace, name: string): Promise<SealReport> {
  return administer(workspace, "remove a member", ({ admin }, reason) => admin.remove(name, reason));
}

export function leaveGroups(
  workspace: Workspace,
  name: string,
  groups: readonly string[],
): Promise<SealReport> {
  return administer(workspace, "change a member's groups", ({ admin }, reason) =>
    admin.ungroup(name, groups, reason),
  );
}

export function rekeyState(workspace: Workspace): Promise<SealReport> {
  return administer(workspace, "rekey the state", ({ admin }, reason) => admin.rekey(reason));
}

/** Takes a step, and finishes whatever that step or an earlier one began. */
export async function administer(
  workspace: Workspace,
  action: string,
  step: (seal: MemberSeal, reason?: string) => Promise<void> | void,
): Promise<SealReport> {
  const state = await stateToSeal(workspace);
  const seal = sealOf(state);
  if (!seal) {
    throw new PravoError("failed", {
      summary: `${state.store.location} is not sealed`,
      next: 'Seal it first, with "pravo seal init".',
    });
  }
  requireRole(seal.trust, "admin", action);
  await state.rulebook.requireWritable("latest");
  const { reason } = await workspace.authorOfAct();
  await announcingMembers(workspace, seal, () => step(seal, reason));
  seal.admin.pin();

  // An admin who has just stepped down leaves the rest to another.
  const mayFinish = ({ unfinished, members }: SealStatus) =>
    unfinished && members.some(({ key, role }) => key === seal.trust.me.key && role === "admin");
  if (!mayFinish(seal.status())) return reportOf(seal);
  const kind = seal.status().unfinished === "sealing" ? "state.sealed" : "state.rekeyed";
  while (mayFinish(seal.status())) await renewAll(workspace, state, seal);
  announce(workspace, () => ({ kind, suite: seal.status().suite }));
  await rebuildCache(workspace);
  return reportOf(seal);
}

async function renewAll(workspace: Workspace, state: State, seal: MemberSeal): Promise<void> {
  const { dataKey, unfinished, departing } = seal.status();
  if (unfinished === "sealing") {
    // Every run reads this before it writes, so none that takes the state for unsealed gets further.
    await seal.admin.renew(META);
    await requireNoRun(state);
  }
  if (departing.length > 0) await stopRuns(workspace, state, seal);

  const listed = await seal.raw.list("");
  const isOfAnother = innerStateTest(
    listed.map(({ key }) => key),
    seal.chainKey,
  );
  await mapLimited(listed, async (object) => {
    if (workspace.interrupted) throw interruption();
    if (isOfAnother(object.key)) return;
    if (object.key.startsWith(CACHE)) await state.objects.remove(object);
    else if (isObjectKey(object.key)) await leaveIfDamaged(workspace, seal.admin.renew(object.key));
    else if (unfinished === "sealing" && object.key !== seal.chainKey)
      workspace.warn({ summary: `${object.key} is not part of the state, and is not encrypted` });
  });
  await seal.admin.settle(dataKey, unfinished === "sealing" ? (await workspace.author()).reason : undefined);
}

export async function requireNoRun(state: State, command = "pravo seal init"): Promise<void> {
  const now = state.runtime.now();
  const claim = (await readClaims(state.objects))
    .map(({ data }) => data)
    .find((other) => other.kind !== "reservation" && isLive(other, now));
  if (!claim) return;
  throw new PravoError("claimed", {
    summary: describeClash({ claim, addresses: claim.exclusive }, now),
    next: `Run "${command}" again once it has ended. If that run is dead, end it with "pravo state unlock ${claim.id}".`,
  });
}

/** Whatever the departing wrote after the renewal had passed would fail verification. */
async function stopRuns(workspace: Workspace, state: State, seal: MemberSeal): Promise<void> {
  await state.runtime.sleep(NOTICE, workspace.options.signal);
  const { departing, members } = seal.status();
  const stopped = departing.filter((name) => !members.some((it) => it.name === name && it.role !== "reader"));
  const breakTheirClaims = async () => {
    for (const claim of await readClaims(state.objects))
      if (isStanding(claim.data) && stopped.includes(claim.data.actor))
        await breakClaim(state, claim, await workspace.actor());
  };
  await leaveIfDamaged(workspace, breakTheirClaims());
}

/** The renewal gave every record a new version, which voided the index. */
async function rebuildCache(workspace: Workspace): Promise<void> {
  workspace.run.states.forgetOwn();
  const state = await workspace.state();
  const rebuild = async () => {
    await state.prepareToWrite();
    await state.snapshot();
    await state.refreshIndex();
  };
  await leaveIfDamaged(workspace, rebuild());
}

/** Damage must not keep a member from being removed. It is not signed anew, so it goes on failing. */
export async function leaveIfDamaged(workspace: Workspace, work: Promise<void>): Promise<void> {
  await work.catch((error: unknown) => {
    if (!(error instanceof PravoError) || error.failure !== "bad-state") throw error;
    for (const diagnostic of error.diagnostics) workspace.warn(diagnostic);
  });
}

export function reportOf(seal: MemberSeal): SealReport {
  seal.warnOfSetting();
  const { lineage, me } = seal.trust;
  return { ...seal.status(), location: seal.raw.location, lineage, me };
}
