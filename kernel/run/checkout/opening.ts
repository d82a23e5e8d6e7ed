import type { Commit } from "../../model/commit.ts";
import type { Checkout } from "../../ports/checkout.ts";
import type { Snapshot } from "../../state/snapshot.ts";
import type { Workspace } from "../workspace.ts";
import { Memory } from "./memory.ts";

/** Undefined if no plugin knows of checkouts. */
export async function checkoutOf(workspace: Workspace): Promise<Checkout | undefined> {
  const files = Object.keys((await workspace.spec()).files());
  return workspace.run.host.checkouts.find()?.open(workspace.options.root, files);
}

export async function commitOf(workspace: Workspace): Promise<Commit | undefined> {
  return (await checkoutOf(workspace))?.commit();
}

export async function memoryOf(
  workspace: Workspace,
  checkout: Checkout,
  snapshot: Snapshot,
): Promise<Memory> {
  const { location } = (await workspace.state()).store;
  return new Memory(checkout, await checkout.recall(), snapshot, location);
}
