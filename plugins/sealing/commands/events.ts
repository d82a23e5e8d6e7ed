import { announce, type Happening, type Workspace } from "../../../kernel/host.ts";
import type { MemberSeal } from "../member-seal.ts";

const KINDS: Readonly<Record<string, Extract<Happening, { member: unknown }>["kind"]>> = {
  "member added": "member.added",
  "member removed": "member.removed",
};

/** Runs `step`, and tells the observers of each change that it made to the members, even if it then failed. */
export async function announcingMembers(
  workspace: Workspace,
  seal: MemberSeal,
  step: () => Promise<void> | void,
): Promise<void> {
  if (workspace.run.host.hooks.onEvent.taps.length === 0) return step();
  const known = seal.acts().length;
  try {
    await step();
  } finally {
    // Another admin's change may have come between, and is that admin's run's to tell.
    for (const { action, member, key } of seal.acts().slice(known)) {
      if (member && key === seal.trust.me.key)
        announce(workspace, () => ({ kind: KINDS[action] ?? "member.changed", member }));
    }
  }
}
