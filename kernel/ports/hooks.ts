import { AsyncSeriesHook } from "tapable";
import type { Address } from "../model/address.ts";
import { distinct, messageOf, PravoError, type Diagnostic } from "../model/diagnostics.ts";
import type { ChangeDocument, PlanDocument } from "../model/plan/documents.ts";
import type { PlanSummaryDocument } from "../model/plan/summary-document.ts";
import type { Timestamp } from "../model/time.ts";
import type { EstateReader } from "./estate.ts";
import type { HookContext } from "./hook-context.ts";
import { observerHook, type ObserverHooks } from "./observers.ts";
import type { Settings } from "./spec.ts";
import type { Store } from "./store.ts";
import type { Approval, Role, Trust } from "./trust.ts";

export type { HookContext };

export interface Surroundings {
  readonly context: HookContext;
  readonly settings: Settings;
  /** The objects that a plugin keeps in the state, under a prefix of its own. */
  readonly storage: (plugin: string) => Store;
  /** Absent unless the state is sealed. */
  readonly trust?: Trust;
}

/** What every tap is handed. A denial refuses the run once all taps have spoken. */
export interface Voice extends Surroundings {
  readonly warn: (message: string) => void;
  /** `by` names who refuses, if that is not the tap itself. */
  readonly deny: (message: string, by?: string) => void;
}

export interface Approvals {
  readonly count: number;
  readonly role?: Role;
  /** Only the approvals of this group's members count. */
  readonly group?: string;
}

/**
 * Asked of every change with the plan. If the change has unknowns, it is asked again just before the
 * provider is called, and then `undecided` denies.
 */
export type ChangeReview = (
  event: Pick<Voice, "context" | "warn" | "deny"> & {
    readonly change: ChangeDocument;
    readonly estate: EstateReader;
    /** `why` names the value, for a denial. */
    readonly undecided: (by?: string, why?: string) => void;
  },
) => void | Promise<void>;

export interface Conflict {
  /** An open stored plan changes the same resources; another run holds them; or they moved under a change. */
  readonly kind: "overlap" | "claimed" | "stale";
  readonly addrs: readonly Address[];
  readonly actor?: string;
  readonly planId?: string;
  readonly since?: Timestamp;
}

export interface HookSubjects {
  /** The spec is loaded, and no provider has been called. */
  beforePlan: { readonly resources: readonly { readonly addr: Address; readonly type: string }[] };
  /** `wait` asks to wait this long in all for a claim. Nothing can force a stale change. */
  onConflict: { readonly conflict: Conflict; readonly wait: (milliseconds: number) => void };
  /** A preview when the plan is made, and binding under the claim. `plan` is a copy, with real values. */
  beforeApply: {
    readonly plan: PlanDocument;
    readonly preview: boolean;
    /** If a tap reads more of it than the claim covers, the taps are asked again under a wider claim. */
    readonly estate: EstateReader;
    /** Set for a stored plan. */
    readonly planId?: string;
    /** After all taps, the kernel verifies what was presented, and counts it against what was required. */
    readonly presentApproval: (approval: Approval) => void;
    readonly requireApprovals: (approvals: Approvals, by?: string) => void;
    readonly eachChange: (review: ChangeReview, by?: string) => void;
  };
  /** Before a stored plan is removed, when `keep` saves it, and again with `removed` set. */
  onGc: {
    readonly plan: PlanSummaryDocument;
    readonly removed: boolean;
    readonly keep: (reason?: string) => void;
  };
}

export type Hooks = ObserverHooks & {
  readonly [Name in keyof HookSubjects]: AsyncSeriesHook<[HookSubjects[Name] & Voice]>;
};

/** The tap that is handling an event. Taps run in series, so there is one at a time. */
const speakers = new WeakMap<object, string>();

export function createHooks(): Hooks {
  function hook<T extends object>() {
    const created = new AsyncSeriesHook<[T]>(["event"] as never);
    created.intercept({
      register: (tap) => ({
        ...tap,
        fn: (event: T, ...rest: unknown[]): unknown => {
          speakers.set(event, tap.name);
          return (tap.fn as (...args: unknown[]) => unknown)(event, ...rest);
        },
      }),
    });
    return created;
  }
  return {
    beforePlan: hook(),
    onConflict: hook(),
    beforeApply: hook(),
    onGc: hook(),
    afterApply: observerHook(),
    onEvent: observerHook(),
  };
}

export interface Verdict {
  readonly warnings: readonly Diagnostic[];
  readonly denials: readonly Diagnostic[];
}

/** Asks every tap. `subject` is built only if there is one, and a tap that throws denies. */
export async function consult<Subject extends object>(
  hook: AsyncSeriesHook<[Subject & Voice]>,
  surroundings: Surroundings,
  subject: (speaker: () => string) => Subject,
): Promise<Verdict> {
  const warnings: Diagnostic[] = [];
  const denials: Diagnostic[] = [];
  if (hook.taps.length === 0) return { warnings, denials };

  const speaker = () => speakers.get(event) ?? "a plugin";
  const voice: Voice = {
    ...surroundings,
    warn: (summary) => warnings.push({ summary }),
    deny: (message, by = speaker()) => denials.push(denial(by, message)),
  };
  // Not a spread, which would read the parts of a subject that are built on first use.
  const event: Subject & Voice = Object.assign(subject(speaker), voice);
  Object.freeze(event);
  await hook.promise(...([event] as Parameters<typeof hook.promise>)).catch((error: unknown) => {
    denials.push({ summary: `${speaker()} failed, so the run is refused: ${messageOf(error)}` });
  });
  return { warnings, denials };
}

export function denial(by: string, message: string): Diagnostic {
  return { summary: `refused by ${by}: ${message}` };
}

export function enforce({ denials }: Verdict): void {
  if (denials.length > 0) throw new PravoError("refused", distinct(denials));
}
