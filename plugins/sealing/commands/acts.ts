import type { Act, Workspace } from "../../../kernel/host.ts";
import { sealOf } from "./own.ts";

/** What the admins of a sealed state have done to it, oldest first. */
export async function readActs(workspace: Workspace): Promise<readonly Act[]> {
  return sealOf(await workspace.state())?.acts() ?? [];
}
