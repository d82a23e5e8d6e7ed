// All that the server sends to the browser. It imports nothing, since both sides compile it.
// Values are already text here, and secrets already masked. Times are in ISO 8601.

export type Action =
  | "create"
  | "update"
  | "replace"
  | "delete"
  | "forget"
  | "read"
  | "move"
  | "import"
  | "protect"
  | "unprotect";
export type Status = "pending" | "partial" | "partly-stale" | "stale" | "applied" | "expired" | "rejected";

/** Stands where the id of a stored plan would, for the file of `pravo serve FILE`. */
export const FILE = "file";

/** In characters, for a reason that is typed into a page. */
export const LONGEST_REASON = 1000;

export interface Page<T> {
  readonly items: readonly T[];
  /** How many come before `items`, and how many there are in all. */
  readonly offset: number;
  readonly total: number;
  readonly size: number;
}

export interface Notice {
  readonly summary: string;
  readonly detail?: string;
  readonly next?: string;
}

/** The body of every answer whose status is not 2xx. */
export interface Trouble {
  readonly errors: readonly Notice[];
}

export interface Session {
  readonly root: string;
  readonly actor: string;
  /** The name of the plan file. */
  readonly file: string | null;
  /** The same, as a word for a shell. */
  readonly fileWord: string | null;
}

export interface Overview {
  readonly location: string;
  readonly resources: number;
  readonly openPlans: number;
  /** Who the viewer acts as, in a sealed state. */
  readonly member: { readonly name: string; readonly role: "reader" | "applier" | "writer" | "admin" } | null;
  readonly warnings: readonly Notice[];
}

export interface Counts {
  readonly add: number;
  readonly change: number;
  readonly destroy: number;
  readonly forget: number;
  /** Those that are moved, or imported, and otherwise left as they are. */
  readonly move: number;
  readonly import: number;
  /** Those that gain, or lose, `prevent_destroy`, whatever else happens to them. */
  readonly protect: number;
  readonly unprotect: number;
  /** The outputs that change, if no resource does. */
  readonly outputs: number;
}

export interface PlanHead {
  readonly id: string;
  readonly status: Status;
  /** A run holds a claim for it, here or elsewhere. */
  readonly isApplying: boolean;
  readonly author: string;
  readonly label: string | null;
  readonly reason: string | null;
  readonly created: string;
  readonly expires: string | null;
  readonly applied: string | null;
  /** Whose apply finished it. */
  readonly appliedBy: string | null;
  readonly reservedUntil: string | null;
  readonly counts: Counts;
  readonly conflicts: readonly string[];
  readonly approvers: readonly string[];
  /** How many more approvals it waits for. */
  readonly missingApprovals: number;
  /** The groups that owe some of them. */
  readonly missingFrom: readonly { readonly group: string; readonly missing: number }[];
  readonly rejection: { readonly by: string; readonly time: string; readonly reason: string } | null;
}

/** Resources that the same open plans change in the same way. */
export interface Shared {
  readonly addrs: readonly string[];
  readonly total: number;
  /** One for each of `Overlaps.plans`. */
  readonly actions: readonly (Action | null)[];
}

export interface Overlaps {
  readonly plans: readonly PlanHead[];
  readonly rows: readonly Shared[];
  readonly omitted: { readonly plans: number; readonly rows: number };
}

export interface PlanList {
  readonly open: Page<PlanHead>;
  readonly closed: Page<PlanHead>;
  readonly overlaps: Overlaps;
}

export interface Shown {
  readonly kind: "string" | "literal" | "sensitive" | "unknown";
  readonly text: string;
}

export type Edit = "add" | "remove" | "update" | "same";

/** One leaf of a value, or of the difference between two. */
export interface Row {
  readonly path: string;
  readonly edit: Edit;
  readonly before: Shown | null;
  readonly after: Shown | null;
  readonly forcesReplacement: boolean;
  /** In place of `before` and `after`, for text of several lines. */
  readonly lines?: readonly { readonly edit: Exclude<Edit, "update"> | "gap"; readonly text: string }[];
  /** What identifies the changed element that it is a part of, such as `from_port: 443`. */
  readonly element?: string;
  /** Such as "formatting only". */
  readonly note?: string;
  /** Part of it, or the rows that it stands for, come only with `whole=1`. */
  readonly isCut?: boolean;
}

export interface Change {
  readonly addr: string;
  readonly type: string;
  readonly action: Action;
  readonly reasons: readonly string[];
  readonly protection: "added" | "lifted" | null;
  readonly done: boolean;
  readonly conflicts: boolean;
  readonly rows: readonly Row[];
  /** In the order in which they run. */
  readonly provisioners: readonly { readonly title: string; readonly rows: readonly Row[] }[];
}

export interface PlanDetail extends PlanHead {
  /** Names exactly what is shown. Approve and apply hand it back, and are refused if it no longer does. */
  readonly fingerprint: string;
  readonly command: string;
  /** What every command on it needs, such as ` --workspace prod`. */
  readonly flags: string;
  /** Of the last apply that began it. */
  readonly lastTxn: string | null;
  /** The latest, newest first. */
  readonly applies: readonly Transaction[];
  /** The tags and variables that it was made with, besides those in `command`. */
  readonly otherInputs: readonly string[];
  /** It was stored by or for the member whom the viewer acts as. */
  readonly isOwn: boolean;
  readonly blastRadius: number;
  /** What an apply would do now: less than `counts` if part is done, or stale. */
  readonly remaining: Counts;
  /** The first of the resources that it would destroy. */
  readonly destroys: readonly string[];
  /** The first of those that it would stop managing. */
  readonly forgets: readonly string[];
  /** The first of those that would lose `prevent_destroy`. */
  readonly unprotects: readonly string[];
  readonly changes: Page<Change>;
  readonly outputs: readonly Row[];
  /** From what is recorded to what is real, under the address of each resource. */
  readonly drift: readonly Row[];
  readonly warnings: readonly Notice[];
  readonly overlaps: readonly { readonly plan: PlanHead; readonly addrs: string }[];
}

/** A claim that stands in the way of an apply. */
export interface Holdup extends Claim {
  readonly expires: string;
  /** Set if the two share no resource, and a policy of one relies on what the other changes. */
  readonly reliance: string | null;
}

export interface Review {
  readonly holdups: readonly Holdup[];
  /** How this checkout differs from the one that the plan was made in. */
  readonly obstacles: readonly string[];
  readonly denials: readonly Notice[];
  readonly warnings: readonly Notice[];
  /** What the policies ask for, while approvals are missing. */
  readonly lacking: readonly Notice[];
}

export interface Step {
  readonly addr: string;
  readonly operation: "create" | "update" | "delete" | "forget" | "read" | "import" | "move" | "retire";
  readonly state: "started" | "finished" | "failed";
  /** In milliseconds, once it has finished. */
  readonly elapsed?: number;
}

export interface Run {
  /** One that is `held-up` met another's claim, and one that is `interrupted` a Ctrl-C. */
  readonly state: "running" | "finished" | "failed" | "held-up" | "interrupted";
  /** As the run found it. */
  readonly plan: Pick<PlanDetail, "created" | "lastTxn">;
  /** Set once it begins to change things. */
  readonly txn?: string;
  readonly ended?: string;
  readonly done: number;
  readonly total: number;
  /** Those that run or failed, and the latest that finished. */
  readonly steps: readonly Step[];
  readonly warnings: readonly Notice[];
  readonly errors: readonly Notice[];
  readonly result?: Pick<Counts, "add" | "change" | "destroy"> & {
    readonly forget?: number;
  };
}

export interface Claim {
  readonly id: string;
  readonly kind: "apply" | "edit" | "collection" | "reservation" | "retirement";
  readonly actor: string;
  readonly reason: string;
  readonly plan: string | null;
  readonly since: string;
  readonly writes: string;
}

export interface Resource {
  readonly addr: string;
  /** Empty if it is claimed for a create that has not begun. */
  readonly type: string;
  /** False before its create, and after its destroy. */
  readonly exists: boolean;
  readonly changed: { readonly actor: string; readonly time: string } | null;
  readonly drifted: boolean;
  /** Its create failed part-way, or a call on it has no recorded result. */
  readonly unsettled: "tainted" | "interrupted" | null;
  readonly claim: Pick<Claim, "actor" | "kind"> | null;
  /** What the highlighted plan does to it. It is `affected` if it depends on something that changes. */
  readonly impact: Action | "affected" | null;
}

export const FILTERS = ["all", "drifted", "unsettled", "claimed", "blast"] as const;
export type Filter = (typeof FILTERS)[number];

/** A module, or whatever else the language puts addresses under. */
export interface Group {
  readonly addr: string;
  /** How many of the resources in it, at any depth, each filter leaves. */
  readonly counts: Readonly<Record<Filter, number>>;
  /** The first of what lies directly in it. Null while it is folded. */
  readonly entries: Page<Entry> | null;
}

export type Entry = Resource | Group;

/** In a query, it stands between the addresses of a list. None holds it. */
export const SEPARATOR = "\n";

export interface Estate {
  /** Those that a search or a filter leaves are in no group. */
  readonly entries: Page<Entry>;
  /** The groups around the one that is listed, the outermost first. */
  readonly groups: readonly string[];
  /** How many of those that match the search each filter leaves. */
  readonly counts: Readonly<Record<Filter, number>>;
  readonly claims: readonly Claim[];
  /** The plans whose blast radius can be highlighted. */
  readonly plans: readonly PlanHead[];
}

/** An expanded graph stops at this many resources. */
export const MOST_DRAWN = 150;

export interface Neighbourhood {
  readonly focus: string | null;
  /** `more` counts its neighbours that are not drawn. */
  readonly nodes: readonly (Resource & { readonly more: number })[];
  readonly edges: readonly (readonly [dependency: string, dependent: string])[];
  readonly total: number;
  readonly plans: readonly PlanHead[];
}

export interface ResourceDetail {
  /** Null before its create and after its destroy. */
  readonly record:
    | (Resource & {
        readonly revision: number;
        readonly provider: string;
        /** How many old objects wait to be destroyed, after a replace that created first. */
        readonly deposed: number;
        readonly attributes: readonly Row[];
      })
    | null;
  readonly unsettled: Resource["unsettled"];
  /** The groups that it lies in, the outermost first. */
  readonly groups: readonly string[];
  readonly dependencies: Page<Resource>;
  readonly dependents: Page<Resource>;
  readonly claims: readonly Claim[];
  readonly plans: readonly PlanHead[];
}

/** What the latest read of a resource found. */
export interface Drift {
  readonly time: string;
  /** Its provider reports that there is no such object. */
  readonly gone: boolean;
  /** The values may hold a secret, and there are no rows until the object is read again. */
  readonly isWithheld: boolean;
  /** From what is recorded to what is real. */
  readonly rows: readonly Row[];
  /** Names exactly what is shown. Accepting hands it back, and is refused if a new read finds anything else. */
  readonly fingerprint: string;
}

export interface Acceptance {
  readonly txn?: string;
  /** The spec asks for something else. */
  readonly isPending: boolean;
}

export interface Revision {
  /** At the time. */
  readonly addr: string;
  /** 0 once the resource is gone. */
  readonly revision: number;
  readonly outcome: string;
  readonly time: string;
  readonly txn: string;
  readonly actor: string;
  readonly signer: string | null;
  readonly reason: string | null;
  readonly command: string | null;
  readonly commit: Commit | null;
  readonly plan: string | null;
  /** Of a plan that another run made. */
  readonly author: {
    readonly name: string;
    readonly reason: string | null;
    readonly commit: Commit | null;
  } | null;
  readonly approvers: readonly string[];
  readonly rows: readonly Row[];
  /** Why there are no rows. */
  readonly note: string | null;
}

export interface Commit {
  readonly id: string;
  /** The checkout had uncommitted changes. */
  readonly isDirty: boolean;
}

export interface History {
  /** The latest first. */
  readonly revisions: readonly Revision[];
  /** The query for the earlier ones. */
  readonly next: { readonly was: string; readonly before: number } | null;
}

export interface Transaction {
  readonly txn: string;
  readonly actor: string;
  /** The member whose key signed it, in a sealed state. */
  readonly signer: string | null;
  readonly reason: string | null;
  readonly command: string | null;
  /** The log outlives a stored plan. */
  readonly plan: { readonly id: string; readonly isStored: boolean } | null;
  readonly commit: string | null;
  /** Of a stored plan. */
  readonly author: { readonly name: string; readonly reason: string | null } | null;
  readonly began: string;
  /** One that is `interrupted` was stopped by Ctrl-C, or died. */
  readonly fate: "running" | "finished" | "failed" | "interrupted";
  readonly approvers: readonly string[];
  readonly changes: readonly {
    readonly addr: string;
    readonly outcome: string;
    readonly revision: number | null;
    readonly error: string | null;
  }[];
  /** How many changes there are besides. */
  readonly more: number;
  /** What it may have changed, if it has not ended. */
  readonly unaccounted: string | null;
  /** How many changes it did not finish, and the errors that belong to no single one. */
  readonly remaining: number;
  readonly errors: readonly string[];
  readonly notes: readonly string[];
}

/** An entry of the log that changed no record: it concerns a member, a rule or a stored plan. */
export interface Act {
  readonly time: string;
  readonly actor: string;
  /** Such as "plan rejected". */
  readonly action: string;
  /** The member, policy or plugin. */
  readonly subject: string | null;
  readonly plan: Transaction["plan"];
  readonly reason: string | null;
  readonly isSigned: boolean;
}

export type LogEntry = Transaction | Act;

/** The state cannot be read, though it could until `since`. */
export interface Outage extends Trouble {
  readonly since: string;
}

/** What the event stream says. Each count rises when its subject changes. */
export interface Pulse {
  readonly state: number;
  readonly runs: number;
  readonly outage: Outage | null;
  /** After Ctrl-C, while applies record what is running. */
  readonly isStopping: boolean;
  /** In the last pulse of all: how the latest apply of each plan ended. */
  readonly farewell?: Readonly<Record<string, Run>>;
}

/** The longest time between two pulses, in milliseconds. */
export const HEARTBEAT = 5000;
