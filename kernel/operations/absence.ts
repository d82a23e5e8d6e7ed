import type { Workspace } from "../workspace.ts";

/** A mistyped place looks just like a first apply. It must come before anything prepares to write. */
export async function warnIfStateIsNew(workspace: Workspace): Promise<void> {
  await workspace.packages();
  const state = await workspace.state();
  if (state.seal || (await state.meta())) return;
  workspace.warn({
    summary: `the state at ${state.store.location} does not exist yet, so the plan starts from nothing`,
    next: "If it should exist, check where the spec's settings say that it is.",
  });
}
