import { decode, FORMAT, FormatError, is } from "../model/format.ts";
import { toJson } from "../model/json.ts";
import type { Workspace } from "../run/workspace.ts";
import { openPlanFile, unusablePlan } from "./plan-file.ts";
import type { SavedPlan } from "./saved-plan.ts";

// The plan file of a sealed state is `{format, sealed}`: the usual text, progress and all, encrypted.

const SEALED_FILE = { sealed: is.string };
const SEALED_START = /^\s*\{\s*"format":\s*\d+,\s*"sealed":/;

/** The text of a plan file, as it may leave this root's state. */
export async function sealPlanFile(workspace: Workspace, text: string): Promise<string> {
  const trust = await workspace.trust();
  return trust ? `${toJson({ format: FORMAT, sealed: trust.encrypt(text) })}\n` : text;
}

/** Opens a plan file of either kind. It needs the caller's identity at most, and no state until it saves. */
export async function unsealPlanFile(
  workspace: Workspace,
  name: string,
  text: string,
  save: (text: string) => Promise<void>,
): Promise<SavedPlan> {
  const plain = SEALED_START.test(text)
    ? await workspace.run.host.sealer.get().decrypt(cipherOf(name, text), name)
    : text;
  return openPlanFile(name, plain, async (next) => save(await sealPlanFile(workspace, next)));
}

function cipherOf(name: string, text: string): string {
  try {
    return decode<{ sealed: string }>(SEALED_FILE, text).sealed;
  } catch (error) {
    throw error instanceof FormatError ? unusablePlan(`the plan file ${name}`, error) : error;
  }
}
