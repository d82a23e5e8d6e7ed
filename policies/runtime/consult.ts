import type { Approvals, Hook, Policy } from "../api/types.ts";
import { setClock } from "./clock.ts";
import { describeError, placeOf } from "./errors.ts";
import type { Packed, Question, Statement } from "./protocol.ts";
import { unpack, UnknownValue } from "./unknowns.ts";

export type Say = (statement: Statement) => void;

/** Puts one question to a policy. All that comes of it is said, a failure too. */
export async function consult(policy: Policy, question: Question, say: Say): Promise<void> {
  const { hook, context } = question;
  setClock(context.now);
  const call = (subject: object, about?: number) =>
    policy[hook]?.({
      context,
      warn: (message: unknown) => say({ kind: "warn", message: textOf(message), about }),
      deny: (message: unknown) => say({ kind: "deny", message: textOf(message), about }),
      ...subject,
    } as never);

  if (hook === "eachChange") return eachChange(question.changes ?? [], call, say);
  try {
    await call(subjectOf(question, policy, say));
  } catch (error) {
    if (!(error instanceof UnknownValue)) say(threw(hook, error));
  }
}

async function eachChange(
  changes: readonly Packed[],
  call: (subject: object, about: number) => unknown,
  say: Say,
): Promise<void> {
  let current = -1;
  for (const [about, packed] of changes.entries()) {
    const state = { isUndecided: false };
    const change = unpack(packed, (read) => {
      // The change being judged may have no unknown of its own, and then nobody would ask again.
      if (about !== current) {
        say({ kind: "failed", message: `read an unknown outside its turn: ${describeError(read)}` });
        return;
      }
      if (!state.isUndecided) say({ kind: "undecided", about });
      state.isUndecided = true;
    });
    current = about;
    try {
      const result = call({ change }, about);
      if (result) await Promise.resolve(result);
    } catch (error) {
      // What follows a read of an unknown may be its consequence, and the hook runs again anyway.
      if (state.isUndecided) continue;
      say(threw(`eachChange of ${packed.head.addr ?? ""}`, error));
      return;
    }
  }
}

function subjectOf(
  { hook, subject, changes = [], outputs = [] }: Question,
  policy: Policy,
  say: Say,
): object {
  switch (hook) {
    case "onConflict":
      return { ...subject, wait: (time: number) => say({ kind: "wait", milliseconds: span(time) }) };
    case "onGc":
      return {
        ...subject,
        keep: (reason: unknown = `policy ${policy.name} keeps it`) =>
          say({ kind: "keep", message: textOf(reason) }),
      };
    case "beforeApply": {
      const onUnknown = (read: UnknownValue) => say(unknownInPlan(read));
      const open = (packed: Packed) => unpack(packed, onUnknown);
      return {
        ...subject,
        plan: { ...subject.plan, changes: changes.map(open), outputs: outputs.map(open) },
        requireApprovals: (needed: Approvals) => say({ kind: "approvals", approvals: approvalsOf(needed) }),
      };
    }
    default:
      return subject;
  }
}

function unknownInPlan(read: UnknownValue): Statement {
  const advice = "Judge it in eachChange, or ask isKnown first";
  return { kind: "deny", message: `${read.message}, and beforeApply read it${placeOf(read)}. ${advice}` };
}

function threw(during: Hook | `eachChange of ${string}`, error: unknown): Statement {
  return { kind: "failed", message: `threw in ${during}: ${describeError(error)}` };
}

function textOf(message: unknown = "no reason is given"): string {
  return String(message);
}

function span(milliseconds: number): number {
  if (Number.isFinite(milliseconds) && milliseconds >= 0) return milliseconds;
  throw new TypeError("wait takes a number of milliseconds");
}

function approvalsOf({ count, role = "writer", group, ...rest }: Approvals): Approvals {
  const isValid = Number.isSafeInteger(count) && count >= 0 && ["reader", "writer", "admin"].includes(role);
  const isGroup = group === undefined || (typeof group === "string" && /^[^\s\p{C},]{1,64}$/u.test(group));
  if (isValid && isGroup && Object.keys(rest).length === 0) return { count, role, ...(group && { group }) };
  throw new TypeError(
    'approvals are { count, role, group }: a whole number, "reader", "writer" or "admin", and the name of one group',
  );
}
