import type { Approvals, Hook, Policy } from "../api/types.ts";
import { setClock } from "./clock.ts";
import { describeError, placeOf } from "./errors.ts";
import { Inquiry, type Ask } from "./estate.ts";
import type { Packed, Question, Statement } from "./protocol.ts";
import { unpack, UnknownValue, type OnUnknown } from "./unknowns.ts";

export type Say = (statement: Statement) => void;

/** Puts one question to a policy. All that comes of it is said, a failure too. */
export async function consult(policy: Policy, question: Question, say: Say, ask: Ask): Promise<void> {
  const { hook, context } = question;
  setClock(context.now);
  const voice = (about?: number) => ({
    context,
    warn: (message: unknown) => say({ kind: "warn", message: textOf(message), about }),
    deny: (message: unknown) => say({ kind: "deny", message: textOf(message), about }),
  });
  const call = (event: object) => policy[hook]?.(event as never);
  const inquiryWith = (unknown: OnUnknown) =>
    new Inquiry(
      ask,
      {
        unknown,
        use: () => say({ kind: "estate" }),
        misuse: (message) => say({ kind: "failed", message }),
      },
      hook === "eachChange" ? question.changes : [],
    );

  if (hook === "eachChange") return eachChange(question.changes ?? [], { voice, call, inquiryWith }, say);
  const inquiry = inquiryWith((read) => say(unknownInPlan(read)));
  const event = { ...voice(), ...subjectOf(question, policy, say) };
  try {
    await call(hook === "beforeApply" ? inquiry.lendTo(event) : event);
    inquiry.endTurn(true);
  } catch (error) {
    inquiry.endTurn(false);
    if (!(error instanceof UnknownValue)) say(threw(hook, error));
  }
}

interface Caller {
  readonly voice: (about: number) => object;
  readonly call: (event: object) => unknown;
  readonly inquiryWith: (onUnknown: OnUnknown) => Inquiry;
}

async function eachChange(
  changes: readonly Packed[],
  { voice, call, inquiryWith }: Caller,
  say: Say,
): Promise<void> {
  let current = -1;
  const undecided = new Set<number>();
  const putOff = ({ message }: UnknownValue) => {
    if (!undecided.has(current)) say({ kind: "undecided", message, about: current });
    undecided.add(current);
  };
  const inquiry = inquiryWith(putOff);
  for (const [about, packed] of changes.entries()) {
    const change = unpack(packed, (read) => {
      // The change being judged may have no unknown of its own, and then nobody would ask again.
      if (about !== current) {
        say({ kind: "failed", message: `read an unknown outside its turn: ${describeError(read)}` });
        return;
      }
      putOff(read);
    });
    current = about;
    try {
      const result = call(inquiry.lendTo(Object.assign(voice(about), { change })));
      if (result) await Promise.resolve(result);
      inquiry.endTurn(true);
    } catch (error) {
      inquiry.endTurn(false);
      // What follows a read of an unknown may be its consequence, and the hook runs again anyway.
      if (undecided.has(about)) continue;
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
