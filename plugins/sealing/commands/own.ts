import { PravoError, type State, type Workspace } from "../../../kernel/host.ts";
import { MemberSeal } from "../member-seal.ts";
import { MemberSealer } from "../member-sealer.ts";

// The kernel holds this plugin's objects by their ports, and the commands need more of them.

export function sealerOf({ run }: Workspace): MemberSealer {
  const sealer = run.host.sealer.get();
  if (sealer instanceof MemberSealer) return sealer;
  throw sealedByAnother();
}

/** Undefined if the state is not sealed. */
export function sealOf({ seal }: State): MemberSeal | undefined {
  if (!seal || seal instanceof MemberSeal) return seal;
  throw sealedByAnother();
}

function sealedByAnother(): PravoError {
  return new PravoError("failed", {
    summary: "this needs the built-in sealer, and a plugin registers another",
  });
}
