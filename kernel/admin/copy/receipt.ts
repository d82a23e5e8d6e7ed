import { digestOf, sha256 } from "../../model/digest.ts";
import { is, type Shape } from "../../model/format.ts";
import type { Timestamp } from "../../model/time.ts";
import { LATE, LOG, OUTPUTS, PLANS, PLUGINS, RESOURCES } from "../../ports/keys.ts";
import type { Workspace } from "../../run/workspace.ts";
import type { State } from "../../state/state.ts";

const FOLDER = ".pravo/pulled";

/** What no later read or run would make up for. */
const MATTERS = [LOG, RESOURCES, OUTPUTS, PLANS, PLUGINS, LATE];

/** A root's note of the last pull of one state, by which a retirement tells whether that copy lacks anything. */
export interface Receipt {
  readonly folder: string;
  readonly time: Timestamp;
  readonly fingerprint: string;
}

const RECEIPT: Shape<Receipt> = { folder: is.string, time: is.time, fingerprint: is.string };

/** Who may do what in a state. A retirement is no part of it. */
export async function governanceOf({ seal, rulebook }: State): Promise<string> {
  return digestOf([await seal?.trust.members(), (await rulebook.home.read("known")).plugins ?? []]);
}

export async function fingerprintOf(state: State): Promise<string> {
  const listed = (await state.store.list("")).filter(({ key }) => MATTERS.some((it) => key.startsWith(it)));
  return digestOf([listed.map(({ key, version }) => [key, version]), await governanceOf(state)]);
}

const keyOf = ({ store }: State) => `${sha256(store.location).slice(0, 32)}.json`;

/** A root that cannot be written does without: its retirement then says that it knows of no copy. */
export async function keepReceipt(workspace: Workspace, state: State, receipt: Receipt): Promise<void> {
  const { objects } = await workspace.run.states.inFolder(FOLDER);
  await objects.update(RECEIPT, keyOf(state), () => receipt).catch(() => undefined);
}

export async function readReceipt(workspace: Workspace, state: State): Promise<Receipt | undefined> {
  const { objects } = await workspace.run.states.inFolder(FOLDER);
  return (await objects.read(RECEIPT, keyOf(state)).catch(() => undefined))?.data;
}
