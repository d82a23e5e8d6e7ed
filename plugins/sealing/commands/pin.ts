import { PravoError, type Workspace } from "../../../kernel/host.ts";
import { TRUST_FILE } from "../pins.ts";
import { reportOf, type SealReport } from "./members.ts";
import { sealOf } from "./own.ts";

/** Any member may: it writes nothing to the state, and the pin only ever moves forward. */
export async function pinLog(workspace: Workspace): Promise<SealReport> {
  const state = await workspace.state();
  const seal = sealOf(state);
  if (!seal || seal.status().pinned === 0) {
    const { location } = state.store;
    throw new PravoError("failed", {
      summary: seal ? `no ${TRUST_FILE} pins the members of ${location}` : `${location} is not sealed`,
      next: `An admin writes ${TRUST_FILE} with "pravo seal init".`,
    });
  }
  // What is pinned must hold its records, and go on from the last pin and from all that this client has seen.
  await state.snapshot({ isThorough: true });
  seal.pinLog();
  return reportOf(seal);
}
