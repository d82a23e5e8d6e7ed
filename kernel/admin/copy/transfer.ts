import { repairing } from "../../run/claiming.ts";
import { PravoError } from "../../model/diagnostics.ts";
import { mapLimited } from "../../model/schedule.ts";
import { timestamp } from "../../model/time.ts";
import { listSome } from "../../model/words.ts";
import { noteSettled } from "../../planning/parts/noting.ts";
import { reopening, type Order, type Reopen } from "../../ports/rules.ts";
import type { Seal } from "../../ports/sealer.ts";
import { requireRole } from "../../ports/trust.ts";
import {
  beginCopy,
  copyIndex,
  copyMeta,
  copyObjects,
  dropSettled,
  endCopy,
  firstDeparture,
  isUnlogged,
  mirrorSealed,
  repairable,
  requireFastForward,
} from "./copy.ts";
import { HISTORY, META, OUTPUTS, RESOURCES } from "../../ports/keys.ts";
import { Mending } from "./mending.ts";
import { fingerprintOf, governanceOf, keepReceipt } from "./receipt.ts";
import { scrubHistory } from "../../state/history/upkeep.ts";
import { Objects, unlessDamaged } from "../../state/objects.ts";
import { State } from "../../state/state.ts";
import { announce } from "../../run/observers.ts";
import type { Workspace } from "../../run/workspace.ts";

export interface Copied {
  readonly objects: number;
  /** Of the root's own state. */
  readonly location: string;
}

export interface Pushed extends Copied {
  /** An empty place was filled from a state that was not retired, and so may have gone on since. */
  readonly isOfOpenState?: boolean;
}

export async function pullState(workspace: Workspace, folder: string): Promise<Copied> {
  const [state, copy] = [await workspace.state(), await openCopy(workspace, folder)];
  await state.custodian?.requireOwn();
  await requireNoReopening(workspace, state, copy);
  // It is taken first, so that a write during the copy counts as one that the copy may lack.
  const receipt = { folder, time: state.now(), fingerprint: await fingerprintOf(state) };
  const copied = await (state.seal ? pullSealed(workspace, state, state.seal, copy) : pullPlain(state, copy));
  await keepReceipt(workspace, state, receipt);
  return copied;
}

/** The folder may be the place that the state has left. */
async function requireNoReopening(workspace: Workspace, state: State, copy: State): Promise<void> {
  const isRetired = async (it: State) => (await it.rulebook.home.read("known")).retired !== undefined;
  // What is wrong with a folder that does not open is for the copying to say, or to mend.
  const wasRetired = await workspace.run.states
    .unsealed(copy)
    .then(isRetired)
    .catch(() => false);
  if (!wasRetired || (await isRetired(state))) return;
  throw new PravoError("refused", {
    summary: `${copy.store.location} holds a retired state, which this copy would reopen`,
    next: "Copy into an empty place.",
  });
}

async function pullPlain(state: State, copy: State): Promise<Copied> {
  await requireFastForward(state, copy);
  // A damaged state must not overwrite a good copy.
  if (await copy.meta()) await state.snapshot({ isThorough: true });
  await beginCopy(state, copy);
  const { size: objects } = await copyObjects(state.store, copy.store);
  await dropSettled(state, copy);
  return { objects, location: state.store.location };
}

/** The copy stays sealed. A state that was tampered with must not overwrite a good copy. */
async function pullSealed(workspace: Workspace, state: State, seal: Seal, copy: State): Promise<Copied> {
  await state.snapshot({ isThorough: true });
  const opened = new State(seal.encrypting(copy.store), undefined, state.runtime, workspace.redactor);
  const meta = await opened.store.get(META);
  if (meta?.body.length === 0) {
    throw new PravoError("failed", {
      summary: `${copy.store.location} is neither empty nor a sealed copy of this state`,
      next: "Copy into an empty place. A copy from before the sealing holds secrets in the clear: delete it.",
    });
  }
  const isBarelyBegun = !meta && (await copy.store.list("")).every(({ key }) => key === seal.chainKey);
  if (!isBarelyBegun) await requireFastForward(state, opened);
  await beginCopy(state, opened);
  return { objects: await mirrorSealed(seal, copy), location: state.store.location };
}

/** Takes a claim but no snapshot of the target: restoring a damaged record is a reason to push. */
export async function pushState(workspace: Workspace, folder: string, lockTimeout?: number): Promise<Pushed> {
  workspace.run.states.enrol();
  const copy = await workspace.run.states.unsealed(await openCopy(workspace, folder));
  const exclusive = [...(await copy.snapshot({ isThorough: true })).records.keys()];
  const order = await orderToReopen(workspace, copy);
  const { retired } = await copy.rulebook.home.read("known");
  const openings: Order[] = [];
  const reopen: Reopen = (rules) => {
    if (rules.retired) openings.push(order);
    return reopening(rules, order);
  };
  if (copy.seal) await workspace.run.states.restoreMembers(copy.seal, await workspace.settings(), reopen);
  const state = await workspace.state();
  requireRole(state.seal?.trust, "admin", "push a copy into the state");
  await unlessDamaged(state.rulebook.requireWritable("known"));
  const target = state.seal ? repairable(state.seal) : state.store;
  const mended = await new Mending(copy, target).run();
  if (mended.length > 0 && (await firstDeparture(copy, state)) !== undefined) {
    workspace.warn({
      summary: `the state is ahead of the copy, so only what was damaged is restored: ${listSome(mended)}`,
    });
    await state.snapshot({ isThorough: true });
    if (mended.some((key) => key.startsWith(HISTORY))) await scrubHistory(state, workspace.run);
    return { objects: mended.length, location: state.store.location };
  }
  await requireFastForward(copy, state);
  await copyMeta(copy, state, reopen);
  if ((await governanceOf(copy)) !== (await governanceOf(state)))
    workspace.warn({
      summary:
        "the members or the required plugins differ in the state, where they may be newer, and are kept",
    });

  const { objects, wasEmpty } = await repairing(workspace, exclusive, lockTimeout, async () => {
    await requireFastForward(copy, state);
    await requireNoNewerRecord(new Objects(target, state.runtime));
    const keeps = (key: string) => {
      if (isUnlogged(key))
        workspace.warn({ summary: `${key} differs in the state, where it may be newer, and is kept` });
      return key === META || isUnlogged(key);
    };
    const copies = await copyObjects(copy.store, target, { keeps });
    const wasEmpty = await endCopy(state);
    await copyIndex(copy, state, copies);
    return { objects: copies.size, wasEmpty };
  });
  if (retired && (wasEmpty || openings.length > 0)) announce(workspace, () => ({ kind: "state.reopened" }));
  await noteSettled(workspace);
  return { objects, location: state.store.location, isOfOpenState: wasEmpty && !retired };
}

/** In case the copy is of a retired state. The root's own state cannot say who the caller is before it is filled. */
async function orderToReopen(workspace: Workspace, copy: State): Promise<Order> {
  const { actor, reason } = workspace.options;
  if (reason) (await workspace.spec()).askForSecrets?.();
  return {
    actor: copy.seal?.trust.me.name ?? actor,
    time: timestamp(workspace.now()),
    reason: reason ? workspace.redactor.typed(reason) : "a copy of the retired state was pushed here",
  };
}

async function requireNoNewerRecord(objects: Objects): Promise<void> {
  const records = [...(await objects.list(RESOURCES)), ...(await objects.list(OUTPUTS))];
  await mapLimited(records, ({ key }) => unlessDamaged(objects.read({}, key)));
}

/** The backend would blame the spec's settings for a folder that was typed on the command line. */
function openCopy(workspace: Workspace, folder: string): Promise<State> {
  return workspace.run.states.inFolder(folder).catch((error: unknown) => {
    if (!(error instanceof PravoError) || error.failure !== "invalid-spec") throw error;
    throw new PravoError("failed", {
      summary: `${JSON.stringify(folder)} holds the spec, so it cannot be a copy of the state`,
      next: 'Name a folder that holds nothing else, such as "backup".',
    });
  });
}
