import { PravoError } from "../model/diagnostics.ts";
import { digestOf } from "../model/digest.ts";
import { decode, FormatError, is, optional, PLAN_FORMAT, shaped, type Shape } from "../model/format.ts";
import { toJson } from "../model/json.ts";
import type { Plan } from "../model/plan/plan.ts";
import { inMemory, NO_PROGRESS, type Progress, type SavedPlan } from "./saved-plan.ts";
import { requireSound } from "./soundness.ts";

export interface Digested {
  readonly digest: string;
  readonly plan: Plan;
}

/** The digest vouches for the inside of the plan. */
export const DIGESTED: Shape<Digested> = { digest: is.string, plan: is.struct };

export const PROGRESS: Shape<Omit<Progress, "supersededBy">> = {
  txns: is.strings,
  done: is.strings,
  completed: optional(is.time),
  completedBy: optional(is.string),
  staleSince: optional(is.time),
  rejectedAt: optional(is.integer),
};

const PLAN_FILE: Shape<Digested & { progress: Progress }> = { ...DIGESTED, progress: shaped(PROGRESS) };

export const DIGEST_MISMATCH = "does not match its digest: it was edited or damaged";

export function encodePlanFile(
  plan: Plan,
  { txns, done, completed, completedBy, rejectedAt }: Progress = NO_PROGRESS,
): string {
  return `${toJson({ format: PLAN_FORMAT, digest: digestOf(plan), plan, progress: { txns, done, completed, completedBy, rejectedAt } })}\n`;
}

/** `save` is given the whole new text of the file each time its progress moves. */
export function openPlanFile(name: string, text: string, save: (text: string) => Promise<void>): SavedPlan {
  try {
    const { digest, plan, progress } = decode(PLAN_FILE, text, PLAN_FORMAT);
    if (digestOf(plan) !== digest) throw new FormatError(DIGEST_MISMATCH);
    requireSound(plan);
    return inMemory(plan, progress, (next) => save(encodePlanFile(plan, next)));
  } catch (error) {
    if (!(error instanceof FormatError)) throw error;
    throw unusablePlan(`the plan file ${name}`, error);
  }
}

export function unusablePlan(what: string, { message, isNewer }: FormatError): PravoError {
  const next = isNewer
    ? "Upgrade pravo."
    : 'A plan is used only as it was written, digest and all. Run "pravo plan" again.';
  return new PravoError("failed", { summary: `${what} ${message}`, next });
}
