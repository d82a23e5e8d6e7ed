import { AsyncParallelHook } from "tapable";
import { SECOND } from "../model/duration.ts";
import type { Tally } from "../model/plan/change.ts";
import type { ChangeDocument, PlanDocument } from "../model/plan/documents.ts";
import type { DriftedResource } from "../model/plan/drift-document.ts";
import type { Timestamp } from "../model/time.ts";
import type { Value } from "../model/value.ts";
import type { HookContext } from "./hook-context.ts";
import type { Settings } from "./spec.ts";
import type { Member } from "./trust.ts";

// What observers are told. Secrets are masked. Fields and kinds may be added, and never changed or removed.

export interface PlanHappening {
  readonly kind: "plan.stored" | "plan.approved" | "plan.unapproved" | "plan.rejected";
  readonly planId: string;
  readonly author: string;
  readonly for: string | null;
  readonly label: string | null;
  readonly expires: Timestamp | null;
  readonly plan: PlanDocument;
}

export type Happening =
  | PlanHappening
  | {
      readonly kind: "drift.found";
      readonly drifted: readonly Pick<DriftedResource, "addr" | "gone" | "attributes">[];
    }
  | { readonly kind: "member.added" | "member.changed" | "member.removed"; readonly member: Member }
  | {
      readonly kind: "policy.added" | "policy.updated" | "policy.removed";
      readonly policy: { readonly name: string; readonly digest: string };
    }
  | { readonly kind: "plugin.required" | "plugin.unrequired"; readonly plugin: string }
  | { readonly kind: "state.sealed" | "state.rekeyed"; readonly suite: string }
  | { readonly kind: "state.retired" | "state.reopened" };

export type StateEvent = Happening & {
  /** No other event has it. */
  readonly id: string;
  readonly time: Timestamp;
  readonly actor: string;
  readonly reason: string | null;
};

export interface TransactionReport {
  /** As in the log. */
  readonly id: string;
  /** "interrupted" means that a signal stopped it. */
  readonly status: "succeeded" | "failed" | "interrupted";
  readonly actor: string;
  readonly reason: string | null;
  readonly command: string;
  readonly planId: string | null;
  readonly approvers: readonly string[];
  readonly began: Timestamp;
  readonly ended: Timestamp;
  /** What it did, and how many of the plan's changes are still to be made. */
  readonly summary: Tally;
  readonly remaining: number;
  /** Those that belong to no single change. */
  readonly errors: readonly string[];
}

export interface ChangeResult extends Pick<ChangeDocument, "addr" | "type" | "action"> {
  /** "unknown" means that the provider was called, and that no result was recorded. */
  readonly status: "done" | "failed" | "unknown" | "unfinished";
  readonly error: string | null;
  /** The record as the transaction left it. `after` is null if it holds no object. */
  readonly revision: number;
  readonly after: Value;
}

export interface ObserverSubjects {
  /** A transaction of an apply has ended, well or badly, and its claim is released. */
  afterApply: {
    readonly transaction: TransactionReport;
    readonly plan: PlanDocument;
    readonly results: readonly ChangeResult[];
  };
  onEvent: { readonly event: StateEvent };
}

/** What every observer is handed. It has no way to the state, and all of it is the tap's own copy. */
export interface Outlook {
  readonly context: HookContext;
  /** Only the entry of the tap's own plugin, which alone is not masked. */
  readonly settings: Pick<Settings, "plugins">;
  readonly warn: (message: string) => void;
  /** Aborts when the tap's time is up. */
  readonly signal: AbortSignal;
}

/** In milliseconds. */
export const DEFAULT_PATIENCE = 30 * SECOND;

/** Runs one tap apart from the others: `call` takes what that tap is handed. */
export type Attend = (tap: ObserverTap, call: (seen: object) => unknown) => Promise<void>;

interface ObserverTap {
  readonly name: string;
  readonly timeout?: number;
  /** The plugin that made it, whatever the tap is called. */
  plugin?: string;
}

export type ObserverHook<Subject> = AsyncParallelHook<[Subject & Outlook], { timeout?: number }>;

export type ObserverHooks = {
  readonly [Name in keyof ObserverSubjects]: ObserverHook<ObserverSubjects[Name]>;
};

/** A hook that is called with an `Attend`, which then stands between tapable and each tap. */
export function observerHook<Subject>(): ObserverHook<Subject> {
  const hook: ObserverHook<Subject> = new AsyncParallelHook(["event"] as never);
  hook.intercept({
    register(tap) {
      const fn = tap.fn as (seen: object, done?: (error?: Error | null) => void) => unknown;
      const withCallback = (seen: object) =>
        new Promise<void>((resolve, reject) => {
          Promise.resolve(fn(seen, (error) => (error ? reject(error) : resolve()))).catch(reject);
        });
      const call = tap.type === "async" ? withCallback : fn;
      const attended: typeof tap = {
        ...tap,
        type: "promise",
        fn: (attend: Attend) => attend(attended, call),
      };
      return attended;
    },
  });
  return hook;
}

/** Comes when a plugin has been set up: the taps that are nobody's yet are its own. */
export function ascribeTaps({ afterApply, onEvent }: ObserverHooks, plugin: string): void {
  const taps: ObserverTap[] = [...afterApply.taps, ...onEvent.taps];
  for (const tap of taps) tap.plugin ??= plugin;
}

export function attendAll<Subject>(hook: ObserverHook<Subject>, attend: Attend): Promise<void> {
  return (hook as unknown as AsyncParallelHook<[Attend]>).promise(attend);
}
