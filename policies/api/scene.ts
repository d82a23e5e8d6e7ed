import type { Ask } from "../runtime/estate.ts";
import type { Packed, Question } from "../runtime/protocol.ts";
import { encode, unknownsIn } from "./drafts.ts";
import { estateOf, type ResourceDraft, type Ties } from "./scene-estate.ts";
import type {
  Change,
  Conflict,
  Context,
  Events,
  OutputChange,
  Provisioner,
  StoredPlan,
  Summary,
} from "./types.ts";

type Draft<T> = Partial<Omit<T, "before" | "after" | "config" | "action">> & {
  readonly action?: string;
  readonly before?: unknown;
  readonly after?: unknown;
  readonly config?: unknown;
};

/** Only `type` is needed. `config` defaults to `after`, and `action` follows from the sides that are given. */
export type ChangeDraft = Draft<Omit<Change, "provisioners">> &
  Ties & {
    readonly type: string;
    readonly provisioners?: readonly (Draft<Provisioner> & { readonly type: string })[];
  };

/** What a policy is asked about. Each field but `context`, `estate` and `preview` sets off the hooks that take it. */
export interface Scene {
  readonly resources?: Events["beforePlan"]["resources"];
  /** Short for `plan: { changes }`. */
  readonly changes?: readonly ChangeDraft[];
  readonly plan?: {
    readonly changes: readonly ChangeDraft[];
    readonly outputs?: readonly Draft<OutputChange>[];
    readonly summary?: Partial<Summary>;
  };
  /** The resources before the changes. A policy sees them with the changes made. */
  readonly estate?: readonly ResourceDraft[];
  readonly preview?: boolean;
  readonly conflict?: Conflict;
  /** The plan that a collection is about to remove. */
  readonly storedPlan?: Partial<StoredPlan>;
  readonly context?: Partial<Context>;
}

const PROTECTIONS = new Map<unknown, Change["prevent_destroy"]>([
  ["protect", "added"],
  ["unprotect", "lifted"],
]);

const NOW = "2030-01-01T12:00:00Z";

export function questionsOf(scene: Scene): Question[] {
  const { resources, changes, plan = changes && { changes }, conflict, storedPlan, ...settings } = scene;
  const { preview = false, context: given, estate: _, ...rest } = settings;
  const [stray] = Object.keys(rest);
  if (stray !== undefined) throw new TypeError(`a scene has no "${stray}"`);

  const context = {
    root: "/root",
    state: "/root/pravo.state",
    tags: {},
    actor: "tester",
    now: NOW,
    ...given,
  };
  const questions: Question[] = [];
  if (resources) questions.push({ hook: "beforePlan", context, subject: { resources } });
  if (plan) {
    const { changes, outputs, ...whole } = packPlan(plan);
    questions.push({ hook: "beforeApply", context, subject: { plan: whole, preview }, changes, outputs });
    questions.push({ hook: "eachChange", context, subject: {}, changes });
  }
  if (conflict) questions.push({ hook: "onConflict", context, subject: { conflict } });
  if (storedPlan) {
    const subject = { plan: { ...storedAt(context.now), ...storedPlan }, removed: false };
    questions.push({ hook: "onGc", context, subject });
  }
  return questions;
}

export function estateIn({ estate = [], changes, plan = changes && { changes } }: Scene): Ask {
  const outcomes = plan?.changes.map((draft, i) => ({ addr: addrAt(i), ...draft, action: actionOf(draft) }));
  return estateOf(estate, outcomes ?? []);
}

const addrAt = (index: number) => `resource${index + 1}`;

function actionOf({ action, before, after }: Draft<object>): string {
  return action ?? (before ? (after ? "update" : "delete") : "create");
}

function packPlan(plan: NonNullable<Scene["plan"]>) {
  if (!Array.isArray(plan.changes satisfies object)) throw new TypeError("a plan needs a list of changes");
  const changes = plan.changes.map(packChange);
  return {
    forgotten: [],
    deferred: [],
    waiting: [],
    stats: {},
    warnings: [],
    ...plan,
    summary: { ...summaryOf(changes), ...plan.summary },
    changes,
    outputs: (plan.outputs ?? []).map((output) => pack({ sensitive: false, ...output })),
  };
}

function packChange({ dependsOn: _, provider: __, ...draft }: ChangeDraft, index: number): Packed {
  const config = draft.config ?? draft.after ?? null;
  const listed = (draft.config ? draft.config_unknown : draft.unknown) ?? [];
  const defaults = {
    forces_replacement: [],
    reasons: [],
    interrupted: false,
    from: null,
    import: null,
    create_before_destroy: false,
    deposed: false,
    prevent_destroy: PROTECTIONS.get(draft.action) ?? null,
  };
  const config_unknown = [...listed, ...unknownsIn(config)];
  const exists = draft.action ? draft.action !== "create" && draft.action !== "read" : Boolean(draft.before);
  const before_type = exists ? draft.type : null;
  const provisioners = draft.provisioners?.map(({ config = {}, unknown = [], ...step }) => ({
    when: "create",
    on_failure: "fail",
    partly_known: {},
    ...step,
    config,
    unknown: [...unknown, ...unknownsIn(config)],
  }));
  const completed = { ...defaults, ...draft, config, config_unknown, ...(provisioners && { provisioners }) };
  return pack({ addr: addrAt(index), before_type, ...completed });
}

function pack(draft: Draft<Omit<Change, "provisioners"> & Pick<OutputChange, "name" | "sensitive">>): Packed {
  const { addr, name, before = null, after = null } = draft;
  const action = actionOf(draft);
  const paths = [...(draft.unknown ?? []), ...unknownsIn(after)];
  const head = addr === undefined ? { name, action } : { addr, action };
  return { head, text: encode({ ...draft, action, before, after, unknown: paths }) };
}

function summaryOf(changes: readonly Packed[]): Summary {
  const count = (...actions: string[]) =>
    changes.filter(({ head }) => actions.includes(head.action ?? "")).length;
  return {
    add: count("create", "replace"),
    change: count("update"),
    destroy: count("delete", "replace"),
    ...(count("forget") > 0 && { forget: count("forget") }),
    read: count("read"),
    blast_radius: changes.length - count("read"),
  };
}

function storedAt(now: string): StoredPlan {
  const times = { created: now, expires: now, applied: null, applied_by: null };
  const origin = { author: "tester", reason: null, command: "pravo plan --store" };
  return {
    id: "plan-000000000000",
    status: "expired",
    ...origin,
    ...times,
    summary: summaryOf([]),
    changes: [],
  };
}
